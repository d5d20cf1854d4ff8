# From the root of the repository: docker build --file deploy/Dockerfile --tag signalbox:0.1.0 .
FROM node:24-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm pack

FROM node:24-bookworm-slim
RUN --mount=from=build,source=/source,target=/source \
  npm install --global /source/signalbox-*.tgz \
  && npm cache clean --force \
  && install --directory --owner=node --group=node --mode=700 /data

ENV SIGNALBOX_HOST=0.0.0.0 SIGNALBOX_DATA_DIR=/data
# The image's user `node`, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
VOLUME /data
EXPOSE 4700
HEALTHCHECK --start-period=60s \
  CMD ["node", "--eval", "fetch(`http://127.0.0.1:${process.env.PORT || 4700}/readyz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["signalbox"]
CMD ["serve"]
