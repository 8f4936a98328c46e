# From the repository's root: docker build --file deploy/Dockerfile --tag zerogym .
FROM node:22-bookworm-slim AS build
WORKDIR /source
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm pack --pack-destination /tmp

FROM node:22-bookworm-slim
RUN apt-get update \
  && apt-get install --yes --no-install-recommends python3 libseccomp2 \
  && rm -rf /var/lib/apt/lists/*
RUN --mount=from=build,source=/tmp,target=/packed \
  npm install --global --ignore-scripts /packed/zerogym-*.tgz \
  && npm cache clean --force \
  && install --directory --owner node --group node /data
# The sandbox confines its own processes, and needs no capability for it.
USER node
# Off loopback the server wants ZEROGYM_TOKEN, or ZEROGYM_NO_AUTH=true.
ENV ZEROGYM_HOST=0.0.0.0 ZEROGYM_DATA=/data
VOLUME /data
EXPOSE 7860 50051
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:7860/health').then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["zerogym"]
CMD ["serve"]
