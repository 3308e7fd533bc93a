//! Which servers to trust, for every secure connection that perilune makes.
//!
//! The system's root certificates are trusted, since that is where a company installs the one that its proxy signs
//! with. So are Mozilla's, which are compiled in, since small containers have none. Reading them takes milliseconds,
//! so it waits until a server first shows its certificate.

use std::sync::{Arc, OnceLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, ring, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, Error, SignatureScheme};
use rustls_platform_verifier::Verifier;

pub fn tls_config() -> ClientConfig {
    #[expect(deprecated, reason = "only aws-lc has post-quantum key exchange, and it may need CMake and NASM to build")]
    let provider = Arc::new(ring::default_provider());
    ClientConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()
        .expect("ring has every version of TLS that rustls uses")
        // rustls calls any verifier but its own dangerous.
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(LazyVerifier(provider)))
        .with_no_client_auth()
}

/// The system's verifier, made when it is first needed.
#[derive(Debug)]
struct LazyVerifier(Arc<CryptoProvider>);

impl LazyVerifier {
    fn load(&self) -> Result<&'static Verifier, Error> {
        static SHARED: OnceLock<Verifier> = OnceLock::new();
        if let Some(verifier) = SHARED.get() {
            return Ok(verifier);
        }
        // Outside the lock, which a spec that ran out of memory here would hold for good.
        let mozilla = webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().cloned();
        let verifier = Verifier::new_with_extra_roots(mozilla, self.0.clone())?;
        Ok(SHARED.get_or_init(|| verifier))
    }
}

impl ServerCertVerifier for LazyVerifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        self.load()?.verify_server_cert(certificate, intermediates, name, ocsp_response, now)
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.0.signature_verification_algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signature, &self.0.signature_verification_algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.signature_verification_algorithms.supported_schemes()
    }
}
