//! The page's files, and the requests that it makes.

use std::{net::TcpListener, sync::Arc};

use anyhow::Result;
use axum::{
    Json, Router,
    extract::{Path, State},
    http::{StatusCode, header::CONTENT_TYPE},
    middleware,
    response::{IntoResponse, Response},
    routing::{get, post, put},
};
use tokio::sync::Notify;

use super::{
    origin,
    session::{Job, Session},
};

const SCRIPT: &str = "text/javascript; charset=utf-8";
const FILES: [(&str, &str, &str); 6] = [
    ("/", "text/html; charset=utf-8", include_str!("page.html")),
    ("/page.css", "text/css; charset=utf-8", include_str!("page.css")),
    ("/page.js", SCRIPT, include_str!("page.js")),
    ("/marks.js", SCRIPT, include_str!("marks.js")),
    ("/picture.js", SCRIPT, include_str!("picture.js")),
    ("/panel.js", SCRIPT, include_str!("panel.js")),
];

type Shared = State<Arc<Session>>;
type FrameOf = Path<(usize, usize)>;

#[tokio::main(flavor = "current_thread")]
pub async fn serve(listener: TcpListener, session: Arc<Session>) -> Result<()> {
    let finished = Arc::new(Notify::new());
    let finish = Arc::clone(&finished);
    let begin = async move |State(session): Shared, Path(job): Path<Job>| {
        let begun = session.begin(job);
        if job == Job::Finish && begun.is_ok() {
            finish.notify_one();
        }
        reply(begun)
    };
    let frame = async |State(session): Shared, Path((recording, frame)): FrameOf| {
        reply(session.frame(recording, frame).map(|jpeg| ([(CONTENT_TYPE, "image/jpeg")], jpeg)))
    };
    let masks = async |State(session): Shared, Path((recording, frame)): FrameOf| {
        reply(session.masks(recording, frame).map(Json))
    };
    let set_marks = async |State(session): Shared, Path(revision): Path<String>, text: String| {
        reply(session.set_marks(&revision, text).map(Json))
    };
    let mut routes = Router::new()
        .route("/lesson", get(async |State(session): Shared| reply(session.describe().map(Json))))
        .route("/status", get(async |State(session): Shared| Json(session.status().clone())))
        .route("/frames/{recording}/{frame}", get(frame))
        .route("/masks/{recording}/{frame}", get(masks))
        .route("/marks/{revision}", put(set_marks))
        .route("/jobs/{job}", post(begin));
    for (path, kind, text) in FILES {
        routes = routes.route(path, get(async move || ([(CONTENT_TYPE, kind)], text)));
    }
    listener.set_nonblocking(true)?;
    let routes = routes.layer(middleware::from_fn(origin::guard)).with_state(session);
    let server = axum::serve(tokio::net::TcpListener::from_std(listener)?, routes);
    Ok(server.with_graceful_shutdown(async move { finished.notified().await }).await?)
}

/// A refusal is plain text, which the page shows as it is.
fn reply(outcome: Result<impl IntoResponse>) -> Response {
    match outcome {
        Ok(body) => body.into_response(),
        Err(error) => (StatusCode::BAD_REQUEST, format!("{error:#}")).into_response(),
    }
}
