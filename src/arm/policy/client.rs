//! The connection. A reply carries no id, so a connection is kept only while every request on it has had its reply.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures::{SinkExt, StreamExt};
use tokio::{net::TcpStream, sync::watch, time::timeout};
use tokio_tungstenite::{
    MaybeTlsStream, WebSocketStream, connect_async_with_config,
    tungstenite::{
        self, Message,
        client::IntoClientRequest,
        handshake::client::Request as Handshake,
        http::{HeaderValue, StatusCode, header::AUTHORIZATION},
    },
};

use super::{
    Chunk,
    PolicyError::{self, Failed, Unavailable},
    Request, metadata, wire,
};

pub const KEY_VARIABLE: &str = "OPENPI_API_KEY";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

#[derive(Clone, Copy, Debug)]
pub struct Patience {
    /// For a connection's first reply, before which the server may compile its model.
    pub first: Duration,
    pub later: Duration,
}

pub struct Client {
    handshake: Handshake,
    /// The host and the port, for messages. The rest of a URL may hold a secret.
    place: String,
    patience: Patience,
    socket: Option<Socket>,
    metadata: watch::Sender<Option<String>>,
}

impl Client {
    /// The key comes from the environment, and so is in no parameter, log or bag.
    pub fn new(url: &str, patience: Patience) -> Result<Self> {
        let advice = "the policy's URL must be like ws://HOST:8000 or wss://HOST";
        let mut handshake = url.into_client_request().ok().context(advice)?;
        let uri = handshake.uri();
        ensure!(matches!(uri.scheme_str(), Some("ws" | "wss")), advice);
        let place = uri.authority().and_then(|it| it.as_str().rsplit('@').next()).context(advice)?.to_owned();
        if let Some(key) = std::env::var(KEY_VARIABLE).ok().filter(|key| !key.trim().is_empty()) {
            let header = HeaderValue::from_str(&format!("Api-Key {}", key.trim()));
            let mut header = header.with_context(|| format!("{KEY_VARIABLE} holds a character that no key does"))?;
            header.set_sensitive(true);
            handshake.headers_mut().insert(AUTHORIZATION, header);
        }
        Ok(Self { handshake, place, patience, socket: None, metadata: watch::Sender::new(None) })
    }

    /// The server's host and port, without any secret that its URL holds.
    pub fn place(&self) -> &str {
        &self.place
    }

    /// What the server says of its policy as it greets, as JSON. `None` while there is no server, as the next may be another.
    pub fn metadata(&self) -> watch::Receiver<Option<String>> {
        self.metadata.subscribe()
    }

    fn set_metadata(&self, metadata: Option<String>) {
        if *self.metadata.borrow() != metadata {
            self.metadata.send_replace(metadata);
        }
    }

    /// If this fails or is dropped, the connection goes with it, and so does the reply that may still come.
    pub async fn ask(&mut self, request: Request) -> Result<Chunk, PolicyError> {
        let (mut socket, patience) = match self.socket.take() {
            Some(socket) => (socket, self.patience.later),
            None => (self.connect().await?, self.patience.first),
        };
        let exchange = async {
            socket.send(Message::binary(request.into_bytes())).await.map_err(|error| self.lost(&error))?;
            self.receive(&mut socket).await
        };
        let late = |_| Unavailable(format!("the policy server at {} gave no answer in {patience:?}", self.place));
        let reply = timeout(patience, exchange).await.map_err(late).and_then(|reply| reply);
        let reply = reply.inspect_err(|_| self.set_metadata(None))?;
        self.socket = Some(socket);
        wire::actions(&reply).map_err(|why| Failed(format!("the policy's reply cannot be used: {why}")))
    }

    /// Answers the server's pings between requests, or it would hang up. It never ends.
    pub async fn idle(&mut self) -> ! {
        if let Some(socket) = &mut self.socket {
            while let Some(Ok(Message::Ping(_) | Message::Pong(_))) = socket.next().await {}
            self.socket = None;
            self.set_metadata(None);
        }
        std::future::pending().await
    }

    async fn connect(&self) -> Result<Socket, PolicyError> {
        let place = &self.place;
        let greeted = async {
            let (mut socket, _) =
                connect_async_with_config(self.handshake.clone(), None, true).await.map_err(|error| match error {
                    tungstenite::Error::Http(it)
                        if matches!(it.status(), StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) =>
                    {
                        Failed(format!("the policy server at {place} answers {}; set {KEY_VARIABLE}", it.status()))
                    }
                    error => Unavailable(format!(
                        "no policy server answers at {place} ({error}); start it, or mend `policy_url`"
                    )),
                })?;
            let greeting = self.receive(&mut socket).await?;
            Ok((socket, metadata::as_json(&greeting)))
        };
        let late = |_| {
            Unavailable(format!("the policy server at {place} is busy or hung: no greeting in {CONNECT_TIMEOUT:?}"))
        };
        let greeted = timeout(CONNECT_TIMEOUT, greeted).await.map_err(late).and_then(|greeted| greeted);
        self.set_metadata(greeted.as_ref().ok().map(|(_, metadata)| metadata.clone()));
        greeted.map(|(socket, _)| socket)
    }

    async fn receive(&self, socket: &mut Socket) -> Result<Vec<u8>, PolicyError> {
        loop {
            match socket.next().await {
                Some(Ok(Message::Binary(bytes))) => return Ok(bytes.into()),
                Some(Ok(Message::Text(traceback))) => {
                    return Err(Failed(format!(
                        "the policy server failed:\n{}",
                        traceback.replace('\0', "").trim_end()
                    )));
                }
                Some(Ok(Message::Close(_))) | None => return Err(self.lost(&"it hung up")),
                Some(Err(error)) => return Err(self.lost(&error)),
                Some(Ok(_)) => {}
            }
        }
    }

    fn lost(&self, cause: &dyn std::fmt::Display) -> PolicyError {
        Unavailable(format!("the connection to the policy server at {} is lost: {cause}", self.place))
    }
}
