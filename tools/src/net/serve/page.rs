//! The browser viewer's files, which are built into the program.

use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};

/// The content security policy. The page may run only its own scripts and connect only to its gateway, so text from a
/// world can't inject code.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

macro_rules! files {
    ($($path:literal)*) => { [$(($path, include_str!(concat!("../../../renderers/web/", $path)))),*] };
}

const FILES: &[(&str, &str)] = &files! {
    "index.html" "icon.svg" "viewer.css" "shaders/line.glsl" "shaders/scene.glsl" "shaders/sky.glsl"
    "shaders/surface.glsl" "src/gl/batches.js" "src/gl/gpu_resources.js" "src/gl/lighting.js" "src/gl/programs.js"
    "src/gl/renderer.js" "src/main.js" "src/math.js" "src/net/control_session.js" "src/net/delta.js"
    "src/net/gateway_connection.js" "src/scene/blob_cache.js" "src/scene/draw_list.js" "src/scene/interpolation.js"
    "src/scene/pick.js" "src/scene/portal_culling.js" "src/scene/scene_renderer.js" "src/scene/spaces.js"
    "src/scene/viewpoint.js" "src/ui/camera_controller.js" "src/ui/hud.js" "src/ui/input.js" "src/viewer.js"
    "src/wire/container.js" "src/wire/records.js"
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
