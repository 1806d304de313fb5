//! A web server for sources that are URLs.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

/// Serves `body` on loopback at each path that holds `path`, and 404 elsewhere. Returns the base URL.
pub fn serve(path: &'static str, body: String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let head: Vec<String> =
                BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
            let (status, body) = if head[0].contains(path) { ("200 OK", body.as_str()) } else { ("404 Not Found", "") };
            write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}", body.len())
                .unwrap();
        }
    });
    format!("http://{address}")
}
