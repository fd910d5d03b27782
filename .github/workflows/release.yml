# A tag such as v0.1.0 gives a release with both jars and the daemon's image.
# With the repository variable IMAGE set (REGISTRY/PATH), the image is also pushed there. The secrets REGISTRY_USER
# and REGISTRY_PASSWORD sign in; GitHub's own registry needs neither.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  release:
    needs: ci
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - name: Hold the tag to the project's version
        run: |
          VERSION=${GITHUB_REF_NAME#v}
          grep -qxF "  <version>$VERSION</version>" pom.xml
          echo "VERSION=$VERSION" >>"$GITHUB_ENV"
      - uses: actions/setup-java@v5
        with: { distribution: temurin, java-version: "25" }
      - run: .ci/image "moverwatch:$VERSION"
      - name: Take the jars from the tested images
        run: |
          mkdir dist
          docker cp "$(docker create "moverwatch:$VERSION-sandbox"):/opt/moverwatch/moverwatch.jar" dist/
          docker cp "$(docker create "moverwatch:$VERSION"):/opt/moverwatch/moverwatch.jar" dist/moverwatch-daemon.jar
          docker save "moverwatch:$VERSION" | gzip >dist/moverwatch-image.tar.gz
          cp jvm.options config/config.schema.json dist/
          cd dist
          sums=$(sha256sum -- *)
          echo "$sums" >SHA256SUMS
      - name: Push the image
        if: vars.IMAGE != ''
        env:
          IMAGE: ${{ vars.IMAGE }}
          REGISTRY_USER: ${{ secrets.REGISTRY_USER || github.actor }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
        run: |
          docker login "${IMAGE%%/*}" --username "$REGISTRY_USER" --password-stdin <<<"$REGISTRY_PASSWORD"
          docker tag "moverwatch:$VERSION" "$IMAGE:$VERSION"
          docker push "$IMAGE:$VERSION"
      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes
