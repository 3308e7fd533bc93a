//! Secure connections: whose certificates are trusted, and Open Cloud behind a company's proxy.
//!
//! Only Linux lets a test add a root to the system's, through `SSL_CERT_FILE`.

mod servers;

use std::net::{SocketAddr, TcpListener};

use crate::cloud::stand_in::{Cloud, KEY};
use crate::support::Project;
use servers::{CERTIFIED_HOST, Proxy, ROOT, secure_front};

const NAMED: [&str; 2] = ["--backend", "open-cloud"];

/// Makes this file all of the system's roots.
fn with_roots(project: Project, file: &str) -> Project {
    project.env("SSL_CERT_FILE", file).env("SSL_CERT_DIR", "")
}

fn project_behind(cloud: &Cloud, front: SocketAddr) -> Project {
    let project = cloud.set_up(Project::with_test("assert(workspace:GetAttribute('InEngine'))"));
    project.env("PERILUNE_OPEN_CLOUD_URL", &format!("https://{front}"))
}

#[test]
fn open_cloud_is_reached_through_a_proxy_with_a_root_of_the_system() {
    let cloud = Cloud::start();
    let front = secure_front(CERTIFIED_HOST, cloud.socket());
    let proxy = Proxy::to(front);
    let project = with_roots(project_behind(&cloud, front), ROOT);
    let project = project.env("HTTPS_PROXY", &format!("http://user:word@{}", proxy.address));
    project.test(&NAMED).passes(1);

    let requests = std::mem::take(&mut *proxy.requests.lock().unwrap());
    assert!(!requests.is_empty());
    for head in requests {
        assert!(head.starts_with(&format!("CONNECT {front} ")) && head.contains("Basic dXNlcjp3b3Jk"), "{head}");
        assert!(!head.contains(KEY), "{head}");
    }

    project.env("NO_PROXY", CERTIFIED_HOST).test(&["--backend", "open-cloud", "--fresh"]).passes(1);
    assert_eq!(*proxy.requests.lock().unwrap(), [""; 0]);
}

#[test]
fn the_key_goes_to_no_server_whose_certificate_is_not_trusted() {
    let cloud = Cloud::start();
    // A system with no roots at all still has Mozilla's, so it gets as far as judging the certificate.
    for (host, roots, reason) in [(CERTIFIED_HOST, "/dev/null", "UnknownIssuer"), ("127.0.0.3", ROOT, "not valid for")]
    {
        let project = with_roots(project_behind(&cloud, secure_front(host, cloud.socket())), roots);
        project.test(&NAMED).exits(3).has(reason).has("add its root certificate to the system's").lacks(KEY);
    }
    assert!(cloud.is_untouched());
}

#[test]
fn scripts_trust_the_roots_of_the_system() {
    let script = r#"local net = require("@lune/net")
        net.serve(PORT, {
            handleRequest = function() return "answered" end,
            handleWebSocket = function(socket) socket:send("greeted") end,
        })
        print(pcall(function() return net.request("https://FRONT").body end))
        print(pcall(function() return net.socket("wss://FRONT"):next() end))
        require("@lune/process").exit(0)"#;
    let backend = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let front = secure_front(CERTIFIED_HOST, backend);
    let script = script.replace("PORT", &backend.port().to_string()).replace("FRONT", &front.to_string());
    let run = |roots| with_roots(Project::empty().file("main.luau", &script), roots).run_in("", &["run", "main.luau"]);
    run(ROOT).exits(0).has("answered").has("greeted");
    assert_eq!(run("/dev/null").exits(0).text.matches("UnknownIssuer").count(), 2);
}

#[test]
fn no_root_is_read_until_a_connection_is_secure() {
    let body = "local net = require('@lune/net') local server = net.serve(0, function() return 'plain' end)
        assert(net.request(`http://127.0.0.1:{server.port}`).body == 'plain') server.stop()";
    // Opening a pipe that nobody writes to never returns.
    let project = Project::with_test(body);
    let pipe = project.cache.path().join("roots.pem");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    with_roots(project, pipe.to_str().unwrap()).test(&[]).passes(1);
}
