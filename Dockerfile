FROM node:24-slim AS build
WORKDIR /source
COPY . .
ARG SPILLWAY_BASE_PATH=""
# The image holds what the package holds, with the lock file's versions of its dependencies.
RUN mkdir /app \
  && npm pack --pack-destination /tmp \
  && tar --extract --file /tmp/spillway-*.tgz --strip-components 1 --directory /app \
  && cp package-lock.json /app \
  && npm ci --prefix /app --omit dev --omit optional --ignore-scripts --no-audit

FROM node:24-slim
COPY --from=build /app /app
RUN ln -s /app/bin/spillway.js /usr/local/bin/spillway && install -d -o node -g node /data
ARG SPILLWAY_BASE_PATH=""
ENV SPILLWAY_BASE_PATH=$SPILLWAY_BASE_PATH SPILLWAY_DATA_DIR=/data/demo
# The user "node", by number so that Kubernetes can tell that it is not root.
USER 1000:1000
WORKDIR /data
EXPOSE 3000
HEALTHCHECK --interval=15s --timeout=10s --start-period=2m CMD ["node", "--eval", \
  "fetch(`http://127.0.0.1:${process.env.PORT || 3000}${process.env.SPILLWAY_BASE_PATH}/api/health`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["spillway"]
CMD ["start", "--host", "0.0.0.0"]
