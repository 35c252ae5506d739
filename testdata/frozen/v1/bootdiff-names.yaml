aliases:
  sso: keycloak
needs:
  nova: [horizon]
fail-on: [failed, missing, slower, unchecked]
