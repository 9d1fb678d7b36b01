//! Drops on Wayland, where winit has none: a data device of our own on winit's connection.

use std::ffi::OsString;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::thread::JoinHandle;
use std::time::Duration;

use wayland_client::backend::Backend;
use wayland_client::globals::{GlobalListContents, registry_queue_init};
use wayland_client::protocol::wl_callback::{self, WlCallback};
use wayland_client::protocol::wl_data_device::{self, WlDataDevice};
use wayland_client::protocol::wl_data_device_manager::{DndAction, WlDataDeviceManager};
use wayland_client::protocol::wl_data_offer::{self, WlDataOffer};
use wayland_client::protocol::wl_registry::{self, WlRegistry};
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_client::{
    Connection, Dispatch, Proxy, QueueHandle, delegate_noop, event_created_child,
};
use wgpu::rwh::{HasDisplayHandle, RawDisplayHandle};

const FILE_LIST: &str = "text/uri-list";
const MOST_LIST_BYTES: u64 = 4 << 20;
/// How long the other program may take to send its list.
const PATIENCE: Duration = Duration::from_secs(2);

/// Listens on a thread, which dropping it ends.
pub(super) struct Listener {
    connection: Connection,
    queue: QueueHandle<Target>,
    thread: Option<JoinHandle<()>>,
    /// Keeps winit's connection open. It is dropped last.
    _window: Arc<dyn HasDisplayHandle>,
}

impl Listener {
    /// Gives `None` on X11, and where the compositor has no drag and drop.
    pub fn start(creation: &eframe::CreationContext<'_>, files: Sender<PathBuf>) -> Option<Self> {
        let window = Arc::clone(creation.winit_window()?);
        let RawDisplayHandle::Wayland(handle) = window.display_handle().ok()?.as_raw() else {
            return None;
        };
        #[allow(unsafe_code, reason = "winit lends its connection only as a pointer")]
        // SAFETY: the display lives as long as `window`, which is kept until the thread has ended
        // and all else that uses the display is dropped.
        let backend = unsafe { Backend::from_foreign_display(handle.display.as_ptr().cast()) };
        let connection = Connection::from_backend(backend);
        let (globals, mut events) = registry_queue_init(&connection).ok()?;
        let queue = events.handle();
        let manager: WlDataDeviceManager = globals.bind(&queue, 3..=3, ()).ok()?;
        manager.get_data_device(&globals.bind(&queue, 1..=1, ()).ok()?, &queue, ());
        let ctx = creation.egui_ctx.clone();
        let mut target = Target { hovering: None, files, ctx, is_closing: false };
        let listen =
            move || while !target.is_closing && events.blocking_dispatch(&mut target).is_ok() {};
        let thread = std::thread::Builder::new().name("khora-drops".into()).spawn(listen).ok()?;
        Some(Self { connection, queue, thread: Some(thread), _window: window })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        // The answer wakes the thread. If it cannot be asked for, the same failure does.
        self.connection.display().sync(&self.queue, ());
        self.connection.flush().ok();
        if let Some(thread) = self.thread.take() {
            // If it has panicked, that has been reported.
            thread.join().ok();
        }
    }
}

struct Target {
    hovering: Option<WlDataOffer>,
    files: Sender<PathBuf>,
    ctx: egui::Context,
    is_closing: bool,
}

/// Whether an offer lists files.
#[derive(Default)]
struct HasFiles(AtomicBool);

fn has_files(offer: &WlDataOffer) -> bool {
    offer.data::<HasFiles>().is_some_and(|it| it.0.load(Ordering::Relaxed))
}

impl Target {
    fn receive(&self, offer: &WlDataOffer, connection: &Connection) -> io::Result<()> {
        let ((ours, theirs), mut list) = (UnixStream::pair()?, Vec::new());
        offer.receive(FILE_LIST.into(), theirs.as_fd());
        drop(theirs);
        connection.flush().map_err(io::Error::other)?;
        ours.set_read_timeout(Some(PATIENCE))?;
        ours.take(MOST_LIST_BYTES).read_to_end(&mut list)?;
        offer.finish();
        for file in files_in(&String::from_utf8_lossy(&list)) {
            self.files.send(file).map_err(io::Error::other)?;
        }
        self.ctx.request_repaint();
        Ok(())
    }
}

/// A line is `file://HOST/PATH`, mostly with no host.
fn files_in(list: &str) -> impl Iterator<Item = PathBuf> {
    list.lines().filter_map(|line| {
        let address = line.strip_prefix("file://")?;
        let path = percent_encoding::percent_decode_str(&address[address.find('/')?..]);
        Some(OsString::from_vec(path.collect()).into())
    })
}

impl Dispatch<WlDataDevice, ()> for Target {
    event_created_child!(Self, WlDataDevice, [
        wl_data_device::EVT_DATA_OFFER_OPCODE => (WlDataOffer, HasFiles::default())
    ]);

    fn event(
        target: &mut Self,
        _: &WlDataDevice,
        event: wl_data_device::Event,
        _: &(),
        connection: &Connection,
        _: &QueueHandle<Self>,
    ) {
        match event {
            wl_data_device::Event::Enter { serial, id: Some(offer), .. } => {
                if has_files(&offer) {
                    offer.accept(serial, Some(FILE_LIST.into()));
                    offer.set_actions(DndAction::Copy, DndAction::Copy);
                }
                target.hovering = Some(offer);
            }
            wl_data_device::Event::Drop | wl_data_device::Event::Leave => {
                let Some(offer) = target.hovering.take() else { return };
                if matches!(event, wl_data_device::Event::Drop)
                    && has_files(&offer)
                    && let Err(error) = target.receive(&offer, connection)
                {
                    tracing::warn!("What was dropped could not be read: {error}");
                }
                offer.destroy();
            }
            // The clipboard is egui's.
            wl_data_device::Event::Selection { id: Some(offer) } => offer.destroy(),
            _ => {}
        }
    }
}

impl Dispatch<WlDataOffer, HasFiles> for Target {
    fn event(
        _: &mut Self,
        _: &WlDataOffer,
        event: wl_data_offer::Event,
        has_files: &HasFiles,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if matches!(event, wl_data_offer::Event::Offer { mime_type } if mime_type == FILE_LIST) {
            has_files.0.store(true, Ordering::Relaxed);
        }
    }
}

impl Dispatch<WlCallback, ()> for Target {
    fn event(
        target: &mut Self,
        _: &WlCallback,
        _: wl_callback::Event,
        _: &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        target.is_closing = true;
    }
}

impl Dispatch<WlRegistry, GlobalListContents> for Target {
    fn event(
        _: &mut Self,
        _: &WlRegistry,
        _: wl_registry::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}

delegate_noop!(Target: ignore WlSeat);
delegate_noop!(Target: WlDataDeviceManager);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_gives_its_local_files() {
        let list = "# two\r\nfile:///a/caf%C3%A9%20b.glb\r\nhttps://example.org/c\r\nfile://pc/d.ron\r\nfile://";
        assert_eq!(Vec::from_iter(files_in(list)), ["/a/café b.glb", "/d.ron"].map(PathBuf::from));
    }
}
