FROM python:3.11-slim AS build
RUN python -m venv /opt/xplane-admin
WORKDIR /source
COPY . .
RUN /opt/xplane-admin/bin/pip install --no-cache-dir -c constraints.txt .

FROM python:3.11-slim
COPY --from=build /opt/xplane-admin /opt/xplane-admin
# Nothing here needs an account, so the image runs under any user id.
ENV PATH=/opt/xplane-admin/bin:$PATH \
    HOME=/tmp \
    PYTHONUNBUFFERED=1 \
    XPLANE_HOST=0.0.0.0
USER 1000:1000
EXPOSE 8000
CMD ["xplane-admin", "web"]
