//! Just enough of gRPC's framing to look at a call, or to answer it, beside those that are forwarded.

use std::convert::Infallible;

use bytes::Bytes;
use http_body_util::{BodyExt, Full, Limited, StreamBody};
use prost::Message;
use tokio_stream::{Stream, StreamExt};
use tonic::Status;
use tonic::body::Body;

use crate::front::pulumi::wire::MAX_MESSAGE_BYTES;

/// The bytes before a message: a flag for compression, which Pulumi does not use, and the length.
const FRAME_HEADER: usize = 5;

/// The message of a call, and the same call for forwarding.
pub async fn peek<M: Message + Default>(request: http::Request<Body>) -> Result<(M, http::Request<Body>), Status> {
    let (head, body) = request.into_parts();
    let frame = Limited::new(body, MAX_MESSAGE_BYTES).collect().await.map_err(Status::from_error)?.to_bytes();
    let message = unframe(&frame).ok_or_else(|| Status::invalid_argument("inlay cannot read the request"))?;
    Ok((message, http::Request::from_parts(head, Body::new(Full::new(frame)))))
}

/// The message of an answer, unless the call failed, and the same answer for passing on.
pub async fn peek_answer<M: Message + Default>(
    response: http::Response<Body>,
) -> Result<(Option<M>, http::Response<Body>), Status> {
    let (head, body) = response.into_parts();
    let body = body.collect().await?;
    let (trailers, frame) = (body.trailers().cloned(), body.to_bytes());
    let message = unframe(&frame);
    // A call that failed at once has its status in the headers, and no body.
    let body =
        trailers.map_or_else(Body::empty, |it| Body::new(Full::new(frame).with_trailers(async { Some(Ok(it)) })));
    Ok((message, http::Response::from_parts(head, body)))
}

fn unframe<M: Message + Default>(frame: &Bytes) -> Option<M> {
    M::decode(frame.get(FRAME_HEADER..).filter(|_| frame[0] == 0)?).ok()
}

/// Answers a call with one message.
pub fn answer(message: impl Message + 'static) -> http::Response<Body> {
    answer_stream(tokio_stream::once(message))
}

/// Answers a call with each of `messages`, and ends it when they end.
pub fn answer_stream<M: Message>(messages: impl Stream<Item = M> + Send + 'static) -> http::Response<Body> {
    let frames = messages.map(|message| {
        let message = message.encode_to_vec();
        let frame = [&[0][..], &(message.len() as u32).to_be_bytes(), &message].concat();
        Ok::<_, Infallible>(http_body::Frame::data(Bytes::from(frame)))
    });
    let done = http::HeaderMap::from_iter([(Status::GRPC_STATUS, 0.into())]);
    let mut response = http::Response::new(Body::new(StreamBody::new(frames).with_trailers(async { Some(Ok(done)) })));
    response.headers_mut().insert(http::header::CONTENT_TYPE, tonic::metadata::GRPC_CONTENT_TYPE);
    response
}
