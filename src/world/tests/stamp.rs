use gamma_world::stamp::Stamp;

#[test]
fn a_stamp_that_no_message_can_hold_becomes_the_nearest_that_one_can() {
    assert_eq!(Stamp::from_seconds(3e9).to_parts(), (i32::MAX, 0));
    assert_eq!(Stamp::from_seconds(-3e9).to_parts(), (i32::MIN, 0));
    assert_eq!(Stamp::from_seconds(-0.25).to_parts(), (-1, 750_000_000));
}
