# The KRM function. With no arguments the program reads a ResourceList from stdin.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags="-s -w" -o /capi-migrate ./cmd/capi-migrate

FROM scratch
COPY --from=build /capi-migrate /capi-migrate
# nobody
USER 65534:65534
ENTRYPOINT ["/capi-migrate"]
