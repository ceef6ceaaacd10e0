//! A Helm repository and an OCI registry on loopback, which serve one chart.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use anyhow::Result;
use serde_json::json;
use sha2::{Digest, Sha256};

const MANIFEST_TYPE: &str = "application/vnd.oci.image.manifest.v1+json";

/// It serves until it is dropped.
pub struct ChartServer {
    /// Where it listens.
    pub address: SocketAddr,
    site: Arc<Site>,
}

struct Site {
    pages: HashMap<String, Vec<u8>>,
    archive: Vec<u8>,
    authorization: Option<String>,
    downloads: AtomicUsize,
    is_closed: AtomicBool,
}

impl ChartServer {
    /// Serves `archive` as the chart `name`, to those who send this `Authorization` header, if one is given.
    pub fn start(name: &str, version: &str, archive: Vec<u8>, authorization: Option<&str>) -> Result<Self> {
        let file = format!("{name}-{version}.tgz");
        let entry = json!({"apiVersion": "v2", "name": name, "version": version, "urls": [file]});
        let config = entry.to_string().into_bytes();
        let layer = |kind: &str, content: &[u8]| {
            let media_type = format!("application/vnd.cncf.helm.{kind}");
            json!({"mediaType": media_type, "digest": digest(content), "size": content.len()})
        };
        let manifest = json!({"schemaVersion": 2, "mediaType": MANIFEST_TYPE, "config": layer("config.v1+json", &config),
            "layers": [layer("chart.content.v1.tar+gzip", &archive)]});
        let manifest = manifest.to_string().into_bytes();
        let pages = HashMap::from([
            ("/index.yaml".to_owned(), json!({"apiVersion": "v1", "entries": {name: [entry]}}).to_string().into()),
            (format!("/{file}"), archive.clone()),
            (format!("/v2/{name}/manifests/{}", digest(&manifest)), manifest.clone()),
            (format!("/v2/{name}/manifests/{version}"), manifest),
            (format!("/v2/{name}/blobs/{}", digest(&config)), config),
            (format!("/v2/{name}/blobs/{}", digest(&archive)), archive.clone()),
        ]);
        let authorization = authorization.map(str::to_owned);
        let site = Arc::new(Site { pages, archive, authorization, downloads: 0.into(), is_closed: false.into() });
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let server = Self { address: listener.local_addr()?, site: site.clone() };
        std::thread::spawn(move || {
            for stream in listener.incoming().take_while(|_| !site.is_closed.load(Ordering::SeqCst)).flatten() {
                let site = site.clone();
                std::thread::spawn(move || site.answer(stream));
            }
        });
        Ok(server)
    }

    /// How often it has sent the archive since this was last asked.
    pub fn take_downloads(&self) -> usize {
        self.site.downloads.swap(0, Ordering::SeqCst)
    }
}

impl Drop for ChartServer {
    fn drop(&mut self) {
        self.site.is_closed.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(self.address);
    }
}

impl Site {
    fn answer(&self, mut stream: TcpStream) -> io::Result<()> {
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let mut request = head.first().map_or("", String::as_str).split(' ');
        let (is_get, path) = (request.next() == Some("GET"), request.next().unwrap_or_default());
        let is_allowed = self.authorization.as_ref().is_none_or(|it| head.contains(&format!("Authorization: {it}")));
        let (status, body) = match self.pages.get(path) {
            _ if !is_allowed => ("401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"charts\"", &[][..]),
            Some(page) => ("200 OK", page.as_slice()),
            None => ("404 Not Found", &[][..]),
        };
        if is_get && body == self.archive {
            self.downloads.fetch_add(1, Ordering::SeqCst);
        }
        let kind = if path.contains("/manifests/") { MANIFEST_TYPE } else { "application/octet-stream" };
        write!(stream, "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Type: {kind}\r\n")?;
        write!(stream, "Docker-Content-Digest: {}\r\nContent-Length: {}\r\n\r\n", digest(body), body.len())?;
        stream.write_all(if is_get { body } else { &[] })
    }
}

fn digest(content: &[u8]) -> String {
    format!("sha256:{:x}", Sha256::digest(content))
}
