//! What every page has around its body.

use maud::{DOCTYPE, Markup, PreEscaped, html};

/// A whole page. `styles` follow the style that all pages share, and `body` includes its own tags.
pub(in crate::report) fn page(title: Markup, styles: &[&'static str], body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style {
                    (PreEscaped(include_str!("style.css")))
                    @for style in styles { (PreEscaped(style)) }
                }
            }
            (body)
        }
    };
    page.into_string() + "\n"
}
