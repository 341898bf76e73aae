# One image for every process of the Procfile: `docker run IMAGE pin-profile worker`.
FROM python:3.11-slim AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
RUN python -m venv /opt/pin-profile
COPY requirements.txt ./
# Only the pinned versions, and only wheels: no dependency runs code during the build.
RUN /opt/pin-profile/bin/pip install --no-deps --only-binary :all: -r requirements.txt
COPY . ./
RUN /opt/pin-profile/bin/pip install --no-deps . && /opt/pin-profile/bin/pip check

FROM python:3.11-slim
# A new volume mounted on the home folder takes over its owner and mode.
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /var/lib/pin-profile pin \
    && install -d -o pin -g pin -m 700 /var/lib/pin-profile
COPY --from=build /opt/pin-profile /opt/pin-profile
ENV PATH=/opt/pin-profile/bin:$PATH PYTHONUNBUFFERED=1
# A number, so that Kubernetes can check `runAsNonRoot`.
USER 10001
EXPOSE 8080
CMD ["pin-profile", "web"]
