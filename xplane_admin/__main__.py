from xplane_admin.cli import main

main()
