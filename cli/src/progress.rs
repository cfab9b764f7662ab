//! A progress bar for slow commands.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// The bar appears only after this long, so that quick commands do not flicker.
const DELAY: Duration = Duration::from_millis(200);

pub struct Progress {
    bar: ProgressBar,
    /// None if the console is not interactive, and the bar is never shown.
    start: Option<Instant>,
}

impl Progress {
    pub fn new(doing: &'static str, is_interactive: bool) -> Self {
        let style = ProgressStyle::with_template("{msg} {bar:40} {percent}%").expect("the template is valid");
        let bar = ProgressBar::with_draw_target(Some(100), ProgressDrawTarget::hidden())
            .with_style(style)
            .with_message(doing);
        Self { bar, start: is_interactive.then(Instant::now) }
    }

    pub fn show(&self, percent: usize) {
        if let Some(start) = self.start.filter(|_| percent as u64 != self.bar.position() || self.bar.is_hidden()) {
            if self.bar.is_hidden() && start.elapsed() > DELAY {
                self.bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            self.bar.set_position(percent as u64);
        }
    }

    /// A handle for the console, which hides the bar while it prints.
    pub fn bar(&self) -> ProgressBar {
        self.bar.clone()
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
