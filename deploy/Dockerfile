# From the repository's root: docker build -f deploy/Dockerfile -t perkwallet .
FROM golang:1.27 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /perkwallet ./cmd/perkwallet && mkdir /data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /perkwallet /perkwallet
COPY --from=build --chown=65532:65532 /data /data
USER 65532:65532
ENV PERKWALLET_LISTEN=0.0.0.0:8080 PERKWALLET_DATABASE_URL=sqlite:/data/perkwallet.db SQLITE_TMPDIR=/data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/perkwallet"]
CMD ["serve"]
