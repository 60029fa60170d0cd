//! The routes. Bodies are read here, so that a slow client never keeps the stage from another.

use std::{net::TcpListener, sync::mpsc::Sender};

use anyhow::{Result, anyhow};
use axum::{
    Json, Router,
    body::Body,
    http::{HeaderMap, StatusCode, header},
    routing::{MethodFilter, on},
};
use futures::StreamExt;
use serde_json::{Value, json};
use tokio::{
    signal::unix::{SignalKind, signal},
    sync::oneshot,
};

use super::stage::{Reply, Stage};

const MAX_BODY_MEGABYTES: usize = 256;

type Route = fn(&mut Stage, &[u8]) -> Reply;
pub type Job = (Route, Vec<u8>, oneshot::Sender<Reply>);

/// Until SIGINT or SIGTERM.
#[tokio::main(flavor = "current_thread")]
pub async fn serve(listener: TcpListener, jobs: Sender<Job>) -> Result<()> {
    let route = |method, route: Route| {
        let jobs = jobs.clone();
        on(method, async move |headers: HeaderMap, body: Body| respond(ask(route, &headers, body, &jobs).await))
    };
    // The body is read all the same, or a client that is still sending it would get a broken pipe for an answer.
    let unknown = |status| {
        async move |headers: HeaderMap, body: Body| {
            drop(read(&headers, body).await);
            respond(Err((
                status,
                anyhow!("the routes are GET /, and POST /reset, /tick, /answer, /confirm, /say and /episode_end"),
            )))
        }
    };
    let routes = Router::new()
        .route("/", route(MethodFilter::GET, Stage::status))
        .route("/reset", route(MethodFilter::POST, Stage::reset))
        .route("/tick", route(MethodFilter::POST, Stage::tick))
        .route("/answer", route(MethodFilter::POST, Stage::answer))
        .route("/confirm", route(MethodFilter::POST, Stage::confirm))
        .route("/say", route(MethodFilter::POST, Stage::say))
        .route("/episode_end", route(MethodFilter::POST, Stage::end))
        .method_not_allowed_fallback(unknown(StatusCode::METHOD_NOT_ALLOWED))
        .fallback(unknown(StatusCode::NOT_FOUND));

    let (mut interrupted, mut terminated) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    listener.set_nonblocking(true)?;
    log::info!("ready at http://{}", listener.local_addr()?);
    tokio::select! {
        served = axum::serve(tokio::net::TcpListener::from_std(listener)?, routes) => Ok(served?),
        _ = interrupted.recv() => Ok(()),
        _ = terminated.recv() => Ok(()),
    }
}

async fn ask(route: Route, headers: &HeaderMap, body: Body, jobs: &Sender<Job>) -> Reply {
    let body = read(headers, body).await?;
    if headers.contains_key(header::ORIGIN) {
        return Err((StatusCode::FORBIDDEN, anyhow!("a web page may not call this server")));
    }
    let (sender, reply) = oneshot::channel();
    // If the stage has gone, so has the sender, and the reply says so.
    drop(jobs.send((route, body, sender)));
    reply.await.map_err(|_| (StatusCode::SERVICE_UNAVAILABLE, anyhow!("the server is stopping")))?
}

async fn read(headers: &HeaderMap, body: Body) -> Result<Vec<u8>, (StatusCode, anyhow::Error)> {
    let declared = headers.get(header::CONTENT_LENGTH).and_then(|it| it.to_str().ok()?.parse().ok()).unwrap_or(0);
    let (mut pieces, mut bytes) = (body.into_data_stream(), vec![]);
    while bytes.len().max(declared) <= MAX_BODY_MEGABYTES * 1_000_000 {
        let Some(piece) = pieces.next().await else { return Ok(bytes) };
        bytes.extend_from_slice(&piece.map_err(|error| (StatusCode::BAD_REQUEST, error.into()))?);
    }
    // Most clients read no reply until they have sent everything.
    tokio::spawn(async move { while let Some(Ok(_)) = pieces.next().await {} });
    Err((
        StatusCode::PAYLOAD_TOO_LARGE,
        anyhow!("the body is over {MAX_BODY_MEGABYTES} MB; send JPEG, or fewer frames"),
    ))
}

fn respond(reply: Reply) -> (StatusCode, Json<Value>) {
    let (status, body) = reply.map_or_else(
        |(status, error)| {
            log::warn!("{status}: {error:#}");
            (status, json!({ "error": format!("{error:#}") }))
        },
        |body| (StatusCode::OK, body),
    );
    (status, Json(body))
}
