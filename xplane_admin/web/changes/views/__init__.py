"""The views that create, edit and delete. `xplane_admin.changes` authorises and audits the writes."""
