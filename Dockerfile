ARG BUILD_IMAGE=maven:3.10-eclipse-temurin-25
ARG RUNTIME_IMAGE=eclipse-temurin:25-jre-alpine

FROM ${BUILD_IMAGE} AS build
WORKDIR /build
COPY . .
RUN mvn -B --no-transfer-progress -Dquick -Dmaven.test.skip package

FROM ${RUNTIME_IMAGE} AS runtime
WORKDIR /opt/moverwatch
COPY --from=build /build/jvm.options ./
COPY config/ /etc/moverwatch/
COPY k8s/moverwatch /usr/local/bin/moverwatch
# The checkout's modes depend on its owner's umask and file system.
RUN chmod -R a+rX /opt/moverwatch /etc/moverwatch && chmod 755 /usr/local/bin/moverwatch

ENV MOVERWATCH_CONFIG=/etc/moverwatch/config.json
ENV MOVERWATCH_LOG_FORMAT=json
ENV MOVERWATCH_HTTP_ADDRESS=0.0.0.0:8080
EXPOSE 8080
# A number, so that Kubernetes can tell that it is not root. Only /tmp must be writable.
USER 10001:10001
# lib is for a further JDBC driver. The smoke test mounts the sandbox's there.
ENTRYPOINT ["java", "@jvm.options", "-cp", "moverwatch.jar:lib/*", "moverwatch.cli.Main"]
CMD ["run", "--config", "/etc/moverwatch/config.json"]

# With demo, sandbox and rules test: docker build --target sandbox
FROM runtime AS sandbox
COPY --from=build /build/target/moverwatch.jar moverwatch.jar

# The last target is the default.
FROM runtime AS daemon
COPY --from=build /build/target/moverwatch-daemon.jar moverwatch.jar
