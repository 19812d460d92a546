use gplvm::Gplvm;

use crate::latent::variants;
use crate::{assert_close, noisy_curve};

#[test]
fn a_loaded_model_gives_the_same_answers() {
    let (data, rows) = (noisy_curve(30), noisy_curve(4));
    for options in variants(2) {
        let model = Gplvm::fit(data.view(), &options).unwrap();
        let loaded: Gplvm = postcard::from_bytes(&postcard::to_stdvec(&model).unwrap()).unwrap();
        let latents = model.encode(rows.view()).unwrap();
        assert_close(&loaded.encode(rows.view()).unwrap(), &latents, 1e-3);
        let (before, after) =
            (model.decode(latents.view()).unwrap(), loaded.decode(latents.view()).unwrap());
        assert_eq!(before.mean, after.mean);
        assert_close(
            &(before.variance / after.variance).ln(),
            &gplvm::ndarray::Array1::zeros(4),
            1e-6,
        );
    }
}

#[test]
fn an_altered_model_is_refused_or_works() {
    let data = noisy_curve(6).slice_move(gplvm::ndarray::s![.., ..2]);
    let [exact, _, _, mut sparse] = variants(1);
    sparse.inducing_points = Some(3);
    for options in [exact, sparse] {
        let bytes = postcard::to_stdvec(&Gplvm::fit(data.view(), &options).unwrap()).unwrap();
        let mut refused = 0;
        for (index, byte) in
            (0..bytes.len()).flat_map(|index| [0, 1, 0x7f, 0xff].map(|byte| (index, byte)))
        {
            let mut altered = bytes.clone();
            altered[index] = byte;
            match postcard::from_bytes::<Gplvm>(&altered) {
                Ok(model) => {
                    let decoded = model.decode(model.latents()).unwrap();
                    assert!(decoded.variance.iter().all(|variance| !variance.is_nan()));
                    model.encode(noisy_curve(1).slice(gplvm::ndarray::s![.., ..2])).unwrap();
                }
                Err(_) => refused += 1,
            }
            assert!(postcard::from_bytes::<Gplvm>(&bytes[..index]).is_err());
        }
        assert!(refused > 0);
    }
}
