"""What a CRD says about its kind: its role, and which fields refer to other objects."""
