//! A real registry on loopback, the tools that speak to one, and a front that guards it or spoils its answers.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use parking_lot::Mutex;
use rustls::pki_types::PrivatePkcs8KeyDer;

use super::stack::{Run, Stack};
use super::tools::tool;

/// The user `ops` with the password `hunter2`, as Docker stores a login and HTTP sends one.
pub const LOGIN: &str = "b3BzOmh1bnRlcjI=";

/// `crane registry serve`, until it is dropped.
pub struct Registry {
    pub address: SocketAddr,
    server: Child,
}

impl Registry {
    pub fn start() -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let mut serve = Command::new(tool("crane").unwrap());
        serve.args(["registry", "serve", "--address", &address.to_string()]).stderr(Stdio::null());
        let registry = Self { address, server: serve.spawn().unwrap() };
        let is_up = (0..600).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(50));
            TcpStream::connect(address).is_ok()
        });
        assert!(is_up, "the registry has not started");
        registry
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        self.server.kill().unwrap();
        self.server.wait().unwrap();
    }
}

/// What a [`Front`] does with a request.
#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    Honest,
    AsksForPassword,
    Silent,
    Overloaded,
    HalvesBlobs,
    ChangesBlobs,
}

/// A proxy before a registry, on a port of its own.
pub struct Front {
    pub address: SocketAddr,
    pub manner: Arc<Mutex<Manner>>,
    /// That of its TLS, unless it is on `127.0.0.1`.
    pub certificate: String,
}

impl Front {
    pub fn start(host: &str, registry: &Registry, manner: Manner) -> Self {
        let (listener, behind) = (TcpListener::bind((host, 0)).unwrap(), registry.address);
        let identity = rcgen::generate_simple_self_signed([host.to_owned()]).unwrap();
        let key = PrivatePkcs8KeyDer::from(identity.signing_key.serialize_der());
        #[allow(deprecated, reason = "the binary has no other provider either")]
        let tls = rustls::ServerConfig::builder().with_no_client_auth();
        let tls = Arc::new(tls.with_single_cert(vec![identity.cert.der().clone()], key.into()).unwrap());
        let (manner, is_plain) = (Arc::new(Mutex::new(manner)), host == "127.0.0.1");
        let front =
            Self { address: listener.local_addr().unwrap(), manner: manner.clone(), certificate: identity.cert.pem() };
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (manner, session) = (*manner.lock(), rustls::ServerConnection::new(tls.clone()).unwrap());
                std::thread::spawn(move || match is_plain {
                    true => answer(stream, behind, manner),
                    false => answer(rustls::StreamOwned::new(session, stream), behind, manner),
                });
            }
        });
        front
    }
}

fn answer(client: impl Read + Write, behind: SocketAddr, manner: Manner) -> std::io::Result<()> {
    let (mut client, mut head) = (BufReader::new(client), String::new());
    while client.read_line(&mut head)? > 2 {}
    let length = head.lines().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    client.read_exact(&mut body)?;
    // A refusal repeats the request, credentials and all, as a careless server might.
    let refusal =
        |status| format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{head}", head.len());
    let mut reply = match manner {
        Manner::Silent => return client.read_to_end(&mut body).map(drop),
        Manner::Overloaded => refusal("503 Busy").into_bytes(),
        Manner::AsksForPassword if !head.contains(LOGIN) => {
            refusal("401 No\r\nWWW-Authenticate: Basic realm=\"r\"").into_bytes()
        }
        _ => {
            let (mut registry, mut reply) = (TcpStream::connect(behind)?, Vec::new());
            registry.write_all(&[head.replacen(" HTTP/1.1\r\n", " HTTP/1.0\r\n", 1).as_bytes(), &body].concat())?;
            registry.read_to_end(&mut reply)?;
            reply
        }
    };
    match manner {
        Manner::HalvesBlobs if head.contains("/blobs/") => reply.truncate(reply.len() / 2),
        Manner::ChangesBlobs if head.contains("/blobs/") => *reply.last_mut().unwrap() ^= 1,
        _ => {}
    }
    client.get_mut().write_all(&reply)?;
    client.get_mut().flush()
}

impl Stack {
    /// Has it reach registries on loopback directly, with a cache of its own.
    pub fn for_registries(self) -> Self {
        let cache = self.project().join("cache");
        self.with_env("NO_PROXY", "*").with_env("COSIGN_PASSWORD", "").with_env("INLAY_CACHE_DIR", cache)
    }

    /// Runs a pinned tool, which must succeed.
    pub fn tool(&self, name: &str, args: &[&str]) -> Run {
        self.run(self.command(tool(name).unwrap()).args(args)).unwrap().succeeds()
    }

    /// Runs `inlay push`, and returns the name with the digest, as other tools take it.
    pub fn push(&self, path: &str, reference: &str) -> String {
        self.inlay(&["push", path, reference]).succeeds().stdout.trim().replace("oci://", "")
    }

    /// Runs cosign's `command` with a key. It is given no services, so it speaks to nothing but the registry.
    pub fn cosign(&self, command: &[&str], key: &str, name: &str) {
        let config = r#"{"mediaType": "application/vnd.dev.sigstore.signingconfig.v0.2+json"}"#;
        self.write("services.json", config).unwrap();
        self.write("root.json", r#"{"mediaType": "application/vnd.dev.sigstore.trustedroot+json;version=0.1"}"#)
            .unwrap();
        let offline: &[&str] = if command.contains(&"--new-bundle-format=false") {
            &["--use-signing-config=false", "--tlog-upload=false"]
        } else {
            &["--signing-config=services.json", "--trusted-root=root.json"]
        };
        self.tool("cosign", &[command, offline, &["--yes", "--key", key, name]].concat());
    }
}
