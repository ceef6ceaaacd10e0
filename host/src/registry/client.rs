//! Requests to one repository, each with a deadline and a few attempts.

use std::io::Cursor;
use std::time::Duration;

use docker_credential::DockerCredential;
use oci_client::RegistryOperation;
use oci_client::client::{ClientConfig, ClientProtocol};
use oci_client::errors::{OciDistributionError as Error, OciErrorCode};
use oci_client::manifest::{
    IMAGE_MANIFEST_LIST_MEDIA_TYPE, IMAGE_MANIFEST_MEDIA_TYPE, OCI_IMAGE_INDEX_MEDIA_TYPE, OCI_IMAGE_MEDIA_TYPE,
};
use oci_client::secrets::RegistryAuth;
use tokio::runtime::{Builder, Runtime};

use super::{Digest, Reference};
use crate::base::diagnostic::Diagnostic;

/// The pause before each attempt.
const PAUSES: [Duration; 3] = [Duration::ZERO, Duration::from_millis(250), Duration::from_secs(1)];
/// How long an attempt may take beyond the time for its bytes.
const PATIENCE: Duration = Duration::from_secs(10);
const SLOWEST_BYTES_PER_SECOND: usize = 100_000;
const MANIFEST_TYPES: [&str; 4] =
    [OCI_IMAGE_MEDIA_TYPE, OCI_IMAGE_INDEX_MEDIA_TYPE, IMAGE_MANIFEST_MEDIA_TYPE, IMAGE_MANIFEST_LIST_MEDIA_TYPE];

/// The digest that `reference` has in its registry now. For an image of several platforms, it is that of their list.
pub fn resolve(reference: &Reference) -> Result<Digest, Diagnostic> {
    let client = Client::of(reference)?;
    // This asks only for headers, which do not count against a limit on pulls.
    let asked = client.attempt(0, async || client.inner.fetch_manifest_digest(&reference.parts, &client.login).await);
    Digest::try_from(client.explain(asked)?).map_err(|why| Diagnostic::new(format!("cannot use `{reference}`: {why}")))
}

/// The repository of one reference. Its methods block.
pub(super) struct Client<'a> {
    reference: &'a Reference,
    inner: oci_client::Client,
    login: RegistryAuth,
    runtime: Runtime,
}

/// Why a request has failed.
#[derive(PartialEq, Eq)]
enum Trouble {
    Absent,
    Refused,
    /// Another attempt may succeed.
    Passing(String),
    Lasting(String),
}

impl<'a> Client<'a> {
    pub(super) fn of(reference: &'a Reference) -> Result<Self, Diagnostic> {
        #[allow(deprecated, reason = "it lacks post-quantum key exchange, but the other provider needs cmake to build")]
        let provider = rustls::crypto::ring::default_provider();
        // It is installed already if this is not the first client.
        _ = provider.install_default();
        let registry = reference.parts.resolve_registry();
        let is_local = matches!(registry.split(':').next(), Some("localhost" | "127.0.0.1"));
        let config = ClientConfig {
            protocol: if is_local { ClientProtocol::Http } else { ClientProtocol::Https },
            use_monolithic_push: true,
            user_agent: concat!("inlay/", env!("CARGO_PKG_VERSION")),
            ..ClientConfig::default()
        };
        let unable = |why: String| Diagnostic::new(format!("cannot start a client for `{reference}`: {why}"));
        let inner = oci_client::Client::try_from(config).map_err(|error| unable(innermost(&error)))?;
        let runtime = Builder::new_current_thread().enable_all().build().map_err(|error| unable(error.to_string()))?;
        let login = login_for(registry);
        runtime.block_on(inner.store_auth_if_needed(registry, &login));
        Ok(Self { reference, inner, login, runtime })
    }

    /// The manifest that has this digest.
    pub(super) fn manifest(&self, digest: &Digest) -> Result<Vec<u8>, Diagnostic> {
        self.explain(self.manifest_at(&self.reference.parts.clone_with_digest(digest.to_string())))
    }

    /// The manifest that has this tag, if there is one.
    pub(super) fn tagged_manifest(&self, tag: String) -> Result<Option<Vec<u8>>, Diagnostic> {
        let parts = &self.reference.parts;
        match self.manifest_at(&oci_client::Reference::with_tag(
            parts.registry().into(),
            parts.repository().into(),
            tag,
        )) {
            Err(Trouble::Absent) => Ok(None),
            asked => self.explain(asked).map(Some),
        }
    }

    fn manifest_at(&self, place: &oci_client::Reference) -> Result<Vec<u8>, Trouble> {
        self.attempt(0, async || Ok(self.inner.pull_manifest_raw(place, &self.login, &MANIFEST_TYPES).await?.0.into()))
    }

    /// The manifests that speak of `digest`. Registries do not agree on their types, so none is left out.
    pub(super) fn referrers(&self, digest: &Digest) -> Result<Vec<Digest>, Diagnostic> {
        let subject = self.reference.parts.clone_with_digest(digest.to_string());
        let index = self.explain(self.attempt(0, async || self.inner.pull_referrers(&subject, None).await))?;
        Ok(index.manifests.into_iter().filter_map(|entry| entry.digest.try_into().ok()).collect())
    }

    /// The blob that has this digest. No more than `size` bytes are read.
    pub(super) fn blob(&self, digest: &Digest, size: usize) -> Result<Vec<u8>, Diagnostic> {
        let digest = digest.to_string();
        self.explain(self.attempt(size, async || {
            let mut room = Cursor::new(vec![0; size].into_boxed_slice());
            self.inner.pull_blob(&self.reference.parts, digest.as_str(), &mut room).await?;
            Ok(room.into_inner().into())
        }))
    }

    /// Stores `blobs`, and then `manifest` under the reference's tag.
    pub(super) fn upload(&self, blobs: [&[u8]; 2], manifest: &[u8]) -> Result<(), Diagnostic> {
        let place = &self.reference.parts;
        self.explain(self.attempt(0, async || self.inner.auth(place, &self.login, RegistryOperation::Push).await))?;
        for blob in blobs {
            let digest = Digest::of(blob).to_string();
            let push = async || match self.inner.push_blob(place, blob.to_vec(), &digest).await {
                // Some registries, crane's for one, store a blob without saying where.
                Err(Error::RegistryNoLocationError) if self.inner.blob_exists(place, &digest).await? => Ok(()),
                pushed => pushed.map(drop),
            };
            self.explain(self.attempt(blob.len(), push))?;
        }
        let media_type = http::HeaderValue::from_static(OCI_IMAGE_MEDIA_TYPE);
        let put = async || self.inner.push_manifest_raw(place, manifest.to_vec(), media_type.clone()).await;
        self.explain(self.attempt(0, put)).map(drop)
    }

    /// Makes a `request` that moves `size` bytes, until it succeeds or the attempts are used up.
    fn attempt<T>(&self, size: usize, request: impl AsyncFn() -> Result<T, Error>) -> Result<T, Trouble> {
        let deadline = PATIENCE + Duration::from_secs((size / SLOWEST_BYTES_PER_SECOND) as u64);
        let late = || Trouble::Passing(format!("the registry did not answer in full within {} s", deadline.as_secs()));
        let mut outcome = Err(late());
        for pause in PAUSES {
            std::thread::sleep(pause);
            let answer = self.runtime.block_on(async { tokio::time::timeout(deadline, request()).await });
            outcome = answer.map_or_else(|_| Err(late()), |answer| answer.map_err(Trouble::of));
            if !matches!(outcome, Err(Trouble::Passing(_))) {
                break;
            }
        }
        outcome
    }

    fn explain<T>(&self, outcome: Result<T, Trouble>) -> Result<T, Diagnostic> {
        let (reference, registry) = (self.reference, self.reference.parts.registry());
        outcome.map_err(|trouble| match trouble {
            Trouble::Absent => Diagnostic::new(format!("the registry does not have `{reference}`"))
                .hint("check the name and the tag, and that nobody has deleted what inlay.lock names"),
            Trouble::Refused => {
                let who = if self.login == RegistryAuth::Anonymous { "without a login" } else { "to this login" };
                Diagnostic::new(format!("the registry refuses `{reference}` {who}"))
                    .hint(format!("run `docker login {registry}`, or check its credential helper"))
            }
            Trouble::Passing(why) => {
                Diagnostic::new(format!("cannot reach `{reference}` in {} attempts: {why}", PAUSES.len()))
                    .hint("check that the registry is up, and HTTPS_PROXY and SSL_CERT_FILE")
            }
            Trouble::Lasting(why) => Diagnostic::new(format!("cannot use `{reference}`: {why}")),
        })
    }
}

impl Trouble {
    fn of(error: Error) -> Self {
        use OciErrorCode::{Denied, Toomanyrequests, Unauthorized};
        match error {
            Error::UnauthorizedError { .. } | Error::AuthenticationFailure(_) => Self::Refused,
            Error::ServerError { code: 401 | 403, .. } => Self::Refused,
            Error::ServerError { code: 404, .. } | Error::ImageManifestNotFoundError(_) => Self::Absent,
            Error::ServerError { code, .. } => Self::Passing(format!("the registry answers with status {code}")),
            Error::RegistryError { envelope, .. } => match envelope.errors.first().map(|error| &error.code) {
                Some(Denied | Unauthorized) => Self::Refused,
                Some(Toomanyrequests) => Self::Passing("the registry has had too many requests".to_owned()),
                _ => Self::Absent,
            },
            // The address may be one that the registry has signed.
            Error::RequestError(error) => Self::Passing(innermost(&error.without_url())),
            Error::DigestError(_) | Error::IoError(_) => {
                Self::Passing("the bytes do not match their digest".to_owned())
            }
            _ => Self::Lasting("the answer is not that of an OCI registry".to_owned()),
        }
    }
}

fn innermost(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), innermost)
}

/// A helper that has no login for a registry fails, and its output may hold anything, so a failure means none.
fn login_for(registry: &str) -> RegistryAuth {
    // Docker keeps the login for its own registry under an old address.
    let server = if registry == "index.docker.io" { "https://index.docker.io/v1/" } else { registry };
    match docker_credential::get_credential(server) {
        Ok(DockerCredential::UsernamePassword(user, password)) => RegistryAuth::Basic(user, password),
        // Azure's registry gives these, and takes one as the password of this user.
        Ok(DockerCredential::IdentityToken(token)) => {
            RegistryAuth::Basic("00000000-0000-0000-0000-000000000000".into(), token)
        }
        Err(_) => RegistryAuth::Anonymous,
    }
}
