"""The WSGI application that `xplane-admin web` serves."""

from django.core.wsgi import get_wsgi_application

application = get_wsgi_application()
