use shape_io::ModelKind::{Landmarks, Silhouettes};
use shape_io::{decode_model, encode_model};

use crate::assert_fails;

#[test]
fn a_faulty_model_file_says_what_is_wrong() {
    let bytes = encode_model(Silhouettes, &vec![1.0, 2.0]).unwrap();
    let open = |bytes: &[u8]| decode_model::<Vec<f64>>(Silhouettes, bytes);
    let with = |index: usize, byte| [&bytes[..index], &[byte], &bytes[index + 1..]].concat();
    assert_eq!(open(&bytes).unwrap(), [1.0, 2.0]);
    (0..bytes.len()).for_each(|length| assert_fails(open(&bytes[..length]), "cut short"));
    assert_fails(open(&with(30, 7)), "altered");
    assert_fails(open(&with(14, 2)), "altered");
    assert_fails(open(&with(12, 9)), "version 9, from a newer release");
    assert_fails(open(b"name,x\n"), "not a shape-spaces model");
    assert_fails(decode_model::<Vec<f64>>(Landmarks, &bytes), "a landmark model is needed");
}

#[test]
fn a_claim_of_a_huge_array_takes_no_memory() {
    let bytes = encode_model(Silhouettes, &(1_u64 << 50)).unwrap();
    assert_fails(decode_model::<Vec<f64>>(Silhouettes, &bytes), "no valid model");
}
