"""From tracked joints to a `BodyMotion`. `offline` and `live` put the other modules, which are stages, in order."""
