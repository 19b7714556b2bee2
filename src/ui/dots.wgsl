// One instanced square per dot, shaded as a disc. The CPU rasteriser follows the same rules.

struct Uniforms {
    // A dot's centre in pixels is at * scale + offset.
    scale: vec2<f32>,
    offset: vec2<f32>,
    layer_size: vec2<f32>,
    radius: f32,
    marked_radius: f32,
    opacity: f32,
    is_linear_target: f32,
    fade: f32,
    padding: f32,
}

@group(0) @binding(0) var<uniform> u: Uniforms;

struct Varying {
    @builtin(position) position: vec4<f32>,
    @location(0) from_centre: vec2<f32>,
    @location(1) @interpolate(flat, either) colour: vec4<f32>,
    // The radius of the disc, and of its hole.
    @location(2) @interpolate(flat, either) radii: vec2<f32>,
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32, @location(0) at: vec2<f32>, @location(1) colour: vec4<f32>, @location(2) form: u32) -> Varying {
    let true_radius = select(u.marked_radius, u.radius, form == 0u) * select(1.0, 4.0, form == 3u);
    let radius = max(true_radius, 0.7);
    let ink = true_radius * true_radius / (radius * radius);
    let from_centre = (vec2(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0) * (radius + 0.5);
    let pixel = at * u.scale + u.offset + from_centre;
    let rgb = select(colour.rgb, pow(colour.rgb, vec3(2.2)), u.is_linear_target > 0.5);
    return Varying(
        vec4(pixel / u.layer_size * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0),
        from_centre,
        vec4(rgb, colour.a * ink * u.fade * select(1.0, u.opacity, form == 0u)),
        vec2(radius, select(-1.0, 0.6 * radius, form == 2u)),
    );
}

@fragment
fn fragment(in: Varying) -> @location(0) vec4<f32> {
    let distance = length(in.from_centre);
    let alpha = in.colour.a * saturate(in.radii.x + 0.5 - distance) * saturate(distance - in.radii.y + 0.5);
    return vec4(in.colour.rgb * alpha, alpha);
}
