//! Encoding messages in little time and memory.

use std::marker::PhantomData;

use futures_util::future::BoxFuture;
use prost::Message;
use tonic::{Response, Status, codec::BufferSettings};
use tonic_prost::{ProstDecoder, ProstEncoder};

use crate::Transport;
use crate::v1::{self, work_client::WorkClient};

/// Tonic begins each call with two buffers of 8 KiB, and keeps one for each worker that is connected.
#[derive(Default)]
pub struct Codec<T, U>(PhantomData<(T, U)>);

fn buffers() -> BufferSettings {
    const FIRST_BYTES: usize = 256;
    /// Tonic's default.
    const BYTES_TO_GATHER: usize = 32 << 10;
    BufferSettings::new(FIRST_BYTES, BYTES_TO_GATHER)
}

impl<T: Message + 'static, U: Message + Default + 'static> tonic::codec::Codec for Codec<T, U> {
    type Encode = T;
    type Decode = U;
    type Encoder = ProstEncoder<T>;
    type Decoder = ProstDecoder<U>;

    fn encoder(&mut self) -> Self::Encoder {
        ProstEncoder::new(buffers())
    }

    fn decoder(&mut self) -> Self::Decoder {
        ProstDecoder::new(buffers())
    }
}

/// Prost's methods are generic, so their caller would compile them. These run over every ply, and so
/// are compiled in this crate, which is optimised. Internal to Elomill.
#[doc(hidden)]
impl v1::PlayedPair {
    #[inline(never)]
    pub fn size(&self) -> usize {
        self.encoded_len()
    }

    #[inline(never)]
    pub fn to_bytes(&self) -> Vec<u8> {
        self.encode_to_vec()
    }

    pub fn report(
        mut client: WorkClient<Transport>,
        worker_id: u64,
        pairs: &[Self],
    ) -> BoxFuture<'static, Result<Response<v1::ReportReply>, Status>> {
        let pairs = pairs.to_vec();
        Box::pin(async move { client.report(v1::ReportRequest { worker_id, pairs }).await })
    }
}
