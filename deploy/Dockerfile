# A Connect worker with the plugin. From the checkout's root, after mvn -DskipTests package:
#   docker build -f deploy/Dockerfile -t pgsluice-connect .
FROM apache/kafka:4.1.1

USER root
RUN --mount=source=distribution/target,target=/build unzip -q /build/pgsluice-connect-*.zip -d /opt/plugins
USER appuser

EXPOSE 8083
# Mount the worker's properties there, with plugin.path=/opt/plugins.
CMD ["/opt/kafka/bin/connect-distributed.sh", "/etc/connect/worker.properties"]
