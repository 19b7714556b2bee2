// Lays a texture over the viewport, pixel for pixel.

@group(0) @binding(0) var layer: texture_2d<f32>;

struct Varying {
    @builtin(position) position: vec4<f32>,
    // From 0 to 1, starting at the top left.
    @location(0) within: vec2<f32>,
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> Varying {
    let within = vec2(f32(corner & 1u), f32(corner >> 1u));
    return Varying(vec4(within * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0), within);
}

@fragment
fn fragment(in: Varying) -> @location(0) vec4<f32> {
    return textureLoad(layer, vec2<i32>(in.within * vec2<f32>(textureDimensions(layer))), 0);
}
