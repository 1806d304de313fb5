//! Headless Chromium, driven through the DevTools protocol on a pair of pipes. No host name resolves in it.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::{Sandbox, text};

/// Chromium reads commands from descriptor 3 and answers on 4.
const START: &str = r#"exec chromium --headless --no-sandbox --disable-gpu --no-proxy-server \
    --disable-background-networking --disable-component-update --host-resolver-rules='MAP * ~NOTFOUND' \
    --user-data-dir=profile --remote-debugging-pipe 3<&0 4>&1 >chromium.log 2>&1"#;

/// Settles once the page has handled its events and drawn itself.
const DRAWN: &str = "new Promise((done) => setTimeout(() => requestAnimationFrame(() => setTimeout(done))))";

pub struct Browser {
    process: Child,
    commands: ChildStdin,
    answers: BufReader<ChildStdout>,
    calls: u64,
    session: Option<String>,
    events: Vec<Value>,
    home: Sandbox,
}

impl Browser {
    pub fn start() -> Self {
        let home = Sandbox::new();
        let mut process =
            home.program("sh").args(["-c", START]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (commands, answers) = (process.stdin.take().unwrap(), BufReader::new(process.stdout.take().unwrap()));
        let mut browser = Self { process, commands, answers, calls: 0, session: None, events: Vec::new(), home };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attached = browser.call("Target.attachToTarget", json!({"targetId": target["targetId"], "flatten": true}));
        browser.session = Some(text(&attached["sessionId"]).to_owned());
        for domain in ["Page", "Runtime", "Network", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        let screen = json!({"width": 1440, "height": 900, "deviceScaleFactor": 1, "mobile": false});
        browser.call("Emulation.setDeviceMetricsOverride", screen);
        browser
    }

    fn read(&mut self) -> Value {
        let mut message = Vec::new();
        self.answers.read_until(0, &mut message).unwrap();
        assert!(message.pop().is_some(), "Chromium ended: {}", self.home.read("chromium.log"));
        serde_json::from_slice(&message).unwrap()
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut call = json!({"id": self.calls, "method": method, "params": params});
        self.session.iter().for_each(|session| call["sessionId"] = json!(session));
        write!(self.commands, "{call}\0").unwrap();
        loop {
            let mut message = self.read();
            if message["id"] == self.calls {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    /// Loads a file anew. `fragment` is empty or starts with `#`.
    pub fn open(&mut self, file: &Path, fragment: &str) {
        for url in ["about:blank".to_owned(), format!("file://{}{fragment}", file.display())] {
            let known = self.events.len();
            self.call("Page.navigate", json!({"url": url}));
            while self.events[known..].iter().all(|event| event["method"] != "Page.loadEventFired") {
                let event = self.read();
                self.events.push(event);
            }
        }
        self.evaluate(DRAWN);
    }

    pub fn evaluate(&mut self, script: &str) -> Value {
        let mut answer =
            self.call("Runtime.evaluate", json!({"expression": script, "returnByValue": true, "awaitPromise": true}));
        assert!(answer["exceptionDetails"].is_null(), "{script}: {answer}");
        answer["result"]["value"].take()
    }

    /// The text of each element that the selector finds.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let script = format!("[...document.querySelectorAll({})].map((it) => it.textContent)", json!(selector));
        serde_json::from_value(self.evaluate(&script)).unwrap()
    }

    /// Presses a key on the keyboard: a character, `Tab`, `Enter` or `ArrowDown`.
    pub fn press(&mut self, key: &str) {
        let (code, typed) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            "ArrowDown" => (40, ""),
            character => (0, character),
        };
        for (kind, typed) in [("keyDown", typed), ("keyUp", "")] {
            self.call(
                "Input.dispatchKeyEvent",
                json!({"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": typed}),
            );
        }
        self.evaluate(DRAWN);
    }

    pub fn type_text(&mut self, text: &str) {
        text.chars().for_each(|character| self.press(&character.to_string()));
    }

    pub fn prefer(&mut self, scheme: &str) {
        self.call(
            "Emulation.setEmulatedMedia",
            json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
        );
    }

    /// Saves a picture in the folder that `OLMKIT_SCREENSHOTS` names, if it is set.
    pub fn screenshot(&mut self, name: &str) {
        if let Some(folder) = std::env::var_os("OLMKIT_SCREENSHOTS") {
            let picture =
                BASE64_STANDARD.decode(text(&self.call("Page.captureScreenshot", json!({}))["data"])).unwrap();
            std::fs::write(Path::new(&folder).join(format!("{name}.png")), picture).unwrap();
        }
    }

    /// Asserts that no page has had an error, broken its content policy, or asked for anything but itself.
    pub fn assert_quiet(&self) {
        let is_loud = |event: &&Value| match text(&event["method"]) {
            "Runtime.exceptionThrown" | "Log.entryAdded" => true,
            "Network.requestWillBeSent" => event["params"]["type"] != "Document",
            _ => false,
        };
        assert_eq!(self.events.iter().find(is_loud), None);
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // It closes in good order, with its own children, before its profile is removed.
        let _ = write!(self.commands, "{}\0", json!({"id": 0, "method": "Browser.close"}));
        let _ = self.process.wait();
    }
}
