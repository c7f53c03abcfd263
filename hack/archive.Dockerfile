# make dist copies this beside the archives, to pack the Linux one: docker build -t capz-doctor dist
FROM scratch AS unpack
ARG TARGETARCH
ADD capz-doctor_v*_linux_${TARGETARCH}.tar.gz /

# The base has CA certificates, and no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=unpack /capz-doctor /usr/local/bin/capz-doctor
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/capz-doctor"]
