# Two images:  docker build --target sidecar -t venire-sidecar .
#              docker build --target coordinator -t venire-coordinator .
# BASE is any image with glibc, and Python 3.11 or later with venv.
ARG BASE=docker.io/library/python:3.11-slim-bookworm

FROM ${BASE} AS build-sidecar
# For members that are A2A agents: --build-arg EXTRAS=otel,a2a
ARG EXTRAS=otel
ENV PIP_NO_CACHE_DIR=1
COPY . /source
RUN python3 -m venv /opt/venire \
    && /opt/venire/bin/pip install --quiet "/source[${EXTRAS}]" \
    && /opt/venire/bin/pip uninstall --quiet --yes pip setuptools

FROM ${BASE} AS build-coordinator
ENV PIP_NO_CACHE_DIR=1
COPY scripts/install-torch /install-torch
RUN python3 -m venv /opt/venire && /install-torch /opt/venire/bin/python
COPY . /source
RUN /opt/venire/bin/pip install --quiet "/source[coordinator,postgres,otel]"

FROM ${BASE} AS coordinator
COPY --from=build-coordinator /opt/venire /opt/venire
# torch looks up the user's name, so there must be one, whichever id the pod is given.
ENV PATH=/opt/venire/bin:$PATH USER=venire HOME=/tmp HF_HOME=/var/cache/venire
RUN install -d -o 65532 -g 65532 /var/lib/venire /var/cache/venire
WORKDIR /var/lib/venire
USER 65532:65532
EXPOSE 7400 7401
ENTRYPOINT ["venire"]
CMD ["coordinator"]

FROM ${BASE} AS sidecar
COPY --from=build-sidecar /opt/venire /opt/venire
ENV PATH=/opt/venire/bin:$PATH
USER 65532:65532
EXPOSE 7411 7412
ENTRYPOINT ["venire"]
CMD ["sidecar"]
