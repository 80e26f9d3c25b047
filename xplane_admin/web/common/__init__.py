"""What all pages share: the frame, tables, list columns and filter menus."""
