# UNO Arena with every toolchain. docs/hosting.md says how to serve a contest from it, and how to check a bot in it.
FROM docker.io/library/debian:12-slim

ARG TOOLCHAINS="g++ make cmake nodejs esbuild default-jdk-headless kotlin mono-mcs rustc cargo golang-go"
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates libseccomp2 python3-venv tini $TOOLCHAINS \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml README.md tournaments.yaml /src/
COPY arena /src/arena
COPY bots /src/bots
COPY protocol /src/protocol
RUN python3 -m venv /opt/arena \
    && /opt/arena/bin/pip install --no-cache-dir "/src[server]" \
    && useradd --create-home --uid 1000 uno \
    && install --directory --owner uno --group uno /contest

ENV PATH=/opt/arena/bin:$PATH
USER uno
VOLUME /contest
WORKDIR /contest
EXPOSE 8000
# tini reaps the processes that are left when one of the server's own is killed.
ENTRYPOINT ["tini", "--", "arena"]
CMD ["--help"]
