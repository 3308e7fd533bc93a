//! `TestService`, through which TestEZ's reporters tell of failures.

use super::log_service::report_without_raising;
use crate::engine::core::journal::MessageType;
use crate::engine::dom::reflection::Api;

/// Starts each of its lines in the output.
pub const TEST_SERVICE_PREFIX: &str = "TestService: ";

pub fn bind(api: &mut Api) {
    api.class("TestService")
        .method("Error", |scope, _| {
            report_without_raising(scope, format!("{TEST_SERVICE_PREFIX}{}", scope.arg::<String>(2)?));
            scope.ret(())
        })
        .method("Message", |scope, _| {
            scope.print(MessageType::Info, [TEST_SERVICE_PREFIX.as_bytes(), scope.arg::<&[u8]>(2)?].concat());
            scope.ret(())
        });
}
