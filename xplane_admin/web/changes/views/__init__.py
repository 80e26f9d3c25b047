"""The views that create, edit and delete. `xplane_admin.changes` makes and audits the writes."""
