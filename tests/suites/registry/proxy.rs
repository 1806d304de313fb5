//! A stand-in between olmkit and a real registry, which injects faults.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

/// One request, as its bytes came.
pub struct Request {
    /// The request line and the headers, without the blank line.
    pub head: String,
    pub body: Vec<u8>,
}

pub enum Reply {
    Forward,
    /// Passes on half of the body, then drops both connections.
    CutOff,
    /// Forwards it, and changes the last byte of the answer.
    Corrupt,
    /// The status, any more header lines, and a body.
    Answer(&'static str, String, String),
}

/// Listens on loopback until the tests end, and returns its `HOST:PORT`. `decide` is given that too.
pub fn start(registry: &str, mut decide: impl FnMut(&Request, &str) -> Reply + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let host = listener.local_addr().unwrap().to_string();
    let (own, registry) = (host.clone(), registry.to_owned());
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            if let Ok(request) = read(&client) {
                let _ = serve(&client, &request, decide(&request, &own), &registry);
            }
        }
    });
    host
}

fn read(client: &TcpStream) -> io::Result<Request> {
    let mut reader = BufReader::new(client);
    if !reader.fill_buf()?.first().is_some_and(u8::is_ascii_uppercase) {
        return Err(io::Error::other("a TLS handshake"));
    }
    let lines = (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let head: String = lines.map(|line| line + "\r\n").collect();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    Ok(Request { head, body })
}

fn serve(mut client: &TcpStream, request: &Request, reply: Reply, registry: &str) -> io::Result<()> {
    if let Reply::Answer(status, headers, body) = reply {
        let length = body.len();
        return write!(
            client,
            "HTTP/1.1 {status}\r\n{headers}connection: close\r\ncontent-length: {length}\r\n\r\n{body}"
        );
    }
    let mut upstream = TcpStream::connect(registry)?;
    write!(upstream, "{}connection: close\r\n\r\n", request.head)?;
    if matches!(reply, Reply::CutOff) {
        return upstream.write_all(&request.body[..request.body.len() / 2]);
    }
    upstream.write_all(&request.body)?;
    let mut answer = Vec::new();
    upstream.read_to_end(&mut answer)?;
    if matches!(reply, Reply::Corrupt) {
        *answer.last_mut().unwrap() ^= 1;
    }
    client.write_all(&answer)
}
