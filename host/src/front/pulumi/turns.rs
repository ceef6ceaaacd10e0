//! Running packs off the threads that answer the engine.

use std::sync::LazyLock;

use tokio::sync::Semaphore;
use tokio::task::JoinError;

/// One turn for each core, so that memory stays flat however many resources wait.
static TURNS: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(crate::pack::calls_at_once()));

/// Waits for a turn, and runs `work` on a thread that may block. The error is a panic.
pub async fn take<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, JoinError> {
    let turn = TURNS.acquire().await;
    tokio::task::spawn_blocking(move || {
        // The work goes on if the engine gives up on its call, and so the turn stays with it.
        let _turn = turn;
        work()
    })
    .await
}
