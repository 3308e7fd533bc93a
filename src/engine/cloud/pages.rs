//! `Pages`, for any service that gives a long list a page at a time.

use std::cell::RefCell;

use crate::engine::core::world::Scope;
use crate::engine::dom::keys;
use crate::engine::dom::payload::Payload;
use crate::engine::dom::reflection::Api;
use crate::engine::dom::tree::Instance;
use crate::vm::{Result, Ret, fail};

#[derive(Default)]
pub struct Page {
    pub items: Vec<Payload>,
    /// Where the next page starts. Empty on the last.
    pub cursor: String,
}

/// A request for the page that starts after `cursor`.
pub struct Turn {
    pub cursor: String,
    pages: Instance,
    is_first: bool,
}

type Fetch = dyn Fn(&Scope, Turn) -> Result<Ret>;

struct Pages {
    fetch: Box<Fetch>,
    current: RefCell<Page>,
}

pub fn bind(api: &mut Api) {
    api.class("Pages")
        .stored("IsFinished", false)
        .method("GetCurrentPage", |scope, this| {
            scope.ret(scope.attached::<Pages>(this)?.current.borrow().items.iter().collect::<Vec<_>>())
        })
        .method("AdvanceToNextPageAsync", |scope, this| {
            let pages = scope.attached::<Pages>(this)?;
            let cursor = pages.current.borrow().cursor.clone();
            if cursor.is_empty() {
                return fail("No pages to advance to.");
            }
            (pages.fetch)(scope, Turn { cursor, pages: this, is_first: false })
        });
}

/// Ends a call that returns a new object of `class`. `fetch` ends with [`Turn::show`], perhaps after a yield.
pub fn open(
    scope: &Scope,
    class: &str,
    cursor: String,
    fetch: impl Fn(&Scope, Turn) -> Result<Ret> + 'static,
) -> Result<Ret> {
    let pages = scope.create_with(class, &[])?;
    scope.attach(pages, Pages { fetch: Box::new(fetch), current: RefCell::default() });
    (scope.attached::<Pages>(pages)?.fetch)(scope, Turn { cursor, pages, is_first: true })
}

impl Page {
    /// The first `size` of `rows`, each of which is an item and the cursor that follows it.
    pub fn of(mut rows: impl Iterator<Item = Result<(Payload, String)>>, size: usize) -> Result<Self> {
        let mut page = Self::default();
        for row in rows.by_ref().take(size) {
            let (item, cursor) = row?;
            page.items.push(item);
            page.cursor = cursor;
        }
        if rows.next().is_none() {
            page.cursor.clear();
        }
        Ok(page)
    }
}

impl Turn {
    pub fn show(self, scope: &Scope, page: Page) -> Result<Ret> {
        let cursor = page.cursor.clone();
        scope.attached::<Pages>(self.pages)?.current.replace(page);
        if scope.class_of(self.pages).keyed(keys::CURSOR).is_some() {
            scope.store_value(self.pages, keys::CURSOR, &*cursor)?;
        }
        scope.store_value(self.pages, keys::IS_FINISHED, cursor.is_empty())?;
        if self.is_first { scope.ret(self.pages) } else { scope.ret(()) }
    }
}
