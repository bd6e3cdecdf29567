# One image for every service, the loyalty example and the shop's command line. Build it from the repository's root:
#   docker build -f deploy/Dockerfile -t sagamesh .
ARG NODE_IMAGE=docker.io/library/node:24-slim

# The output is JavaScript, so this stage runs natively whichever platform the image is for.
FROM --platform=$BUILDPLATFORM $NODE_IMAGE AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build \
 && rm -r dist/deploy dist/examples/travel dist/proto dist/scripts dist/templates \
 && find dist \( -name '*.d.ts' -o -name '*.map' -o -name '*.tsbuildinfo' \) -exec rm {} +

FROM $NODE_IMAGE AS dependencies
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
# Only the embedded shop needs the two packages that are removed.
RUN npm ci --ignore-scripts --omit=dev \
 && rm -r node_modules/@electric-sql/pglite node_modules/fs-native-extensions \
 && find node_modules -type f \( -name '*.d.*ts' -o -name '*.map' \) -exec rm {} +

FROM $NODE_IMAGE
WORKDIR /app
ENV NODE_ENV=production
COPY --from=dependencies /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY package.json LICENSE ./
# By number, so that Kubernetes can tell that it is not root.
USER 1000:1000
EXPOSE 8080 8081 50051 50052
CMD ["node", "dist/shop/main.js", "--help"]
