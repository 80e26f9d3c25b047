"""The threads that list and watch one cluster, and send what they see to its writer."""
