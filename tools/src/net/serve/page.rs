//! The browser viewer's files, which are built into the program.

use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};

/// The page runs no script but its own, and sends nothing anywhere else. So whatever a name holds, it stays text.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

macro_rules! files {
    ($($path:literal)*) => { [$(($path, include_str!(concat!("../../../renderers/web/", $path)))),*] };
}

const FILES: &[(&str, &str)] = &files! {
    "index.html" "icon.svg" "viewer.css" "shaders/line.glsl" "shaders/scene.glsl" "shaders/sky.glsl"
    "shaders/surface.glsl" "src/gl/art.js" "src/gl/batches.js" "src/gl/lighting.js" "src/gl/programs.js"
    "src/gl/renderer.js" "src/main.js" "src/math.js" "src/net/delta.js" "src/net/link.js" "src/net/seat.js"
    "src/scene/gather.js" "src/scene/library.js" "src/scene/pick.js" "src/scene/playback.js" "src/scene/rooms.js"
    "src/scene/spaces.js" "src/scene/stage.js" "src/scene/viewpoint.js" "src/ui/hud.js" "src/ui/input.js"
    "src/ui/pilot.js" "src/viewer.js" "src/wire/container.js" "src/wire/records.js"
};

pub async fn file(uri: Uri) -> Response {
    let path = uri.path().strip_prefix('/').filter(|path| !path.is_empty()).unwrap_or("index.html");
    let Some(&(_, text)) = FILES.iter().find(|file| file.0 == path) else {
        return (StatusCode::NOT_FOUND, "there is nothing here\n").into_response();
    };
    let kind = match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("glsl") => "text/plain; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    ([(header::CONTENT_TYPE, kind), (header::CONTENT_SECURITY_POLICY, POLICY)], text).into_response()
}
