//! Dots on the graphics card. They are uploaded when their colours change, so panning and zooming cost the CPU nothing.
//!
//! A cloud is drawn into a layer of its own, which later frames reuse until the cloud or its view changes. A progress
//! bar or a tooltip then redraws no dots, which with no graphics card would take most of the processor.

use std::sync::{Arc, OnceLock};

use eframe::egui::{self, PaintCallbackInfo};
use eframe::egui_wgpu::{Callback, CallbackResources, CallbackTrait, RenderState, ScreenDescriptor};
use eframe::wgpu::{self, util::DeviceExt};

use crate::scene::{Cloud, Dot, Dots};
use crate::shared::Shared;

/// Keeps each buffer well under what any adapter allows.
const DOTS_PER_BUFFER: usize = 1 << 22;
/// A layer reaches this many points beyond its plot, for the dots on the edge.
const MARGIN: f32 = 16.0;

struct Renderer {
    dots_pipeline: wgpu::RenderPipeline,
    layer_pipeline: wgpu::RenderPipeline,
    layer_format: wgpu::TextureFormat,
    uploaded: Vec<(Shared<Dots>, Vec<wgpu::Buffer>)>,
    layers: Vec<Arc<Layer>>,
}

/// All that decides a layer's pixels.
#[derive(PartialEq)]
struct LayerContents {
    dots: Shared<Dots>,
    /// As `dots.wgsl` lists them.
    uniforms: [[f32; 2]; 6],
    /// In whole pixels of the screen.
    area: egui::Rect,
}

struct Layer {
    contents: LayerContents,
    texture: wgpu::BindGroup,
}

pub fn install(state: &RenderState) {
    let device = &state.device;
    let instances = wgpu::VertexBufferLayout {
        array_stride: size_of::<Dot>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Unorm8x4, 2 => Uint32],
    };
    let layer_format = if state.target_format.is_srgb() {
        wgpu::TextureFormat::Rgba8UnormSrgb
    } else {
        wgpu::TextureFormat::Rgba8Unorm
    };
    state.renderer.write().callback_resources.insert(Renderer {
        dots_pipeline: pipeline(device, wgpu::include_wgsl!("dots.wgsl"), &[Some(instances)], layer_format),
        layer_pipeline: pipeline(device, wgpu::include_wgsl!("layer.wgsl"), &[], state.target_format),
        layer_format,
        uploaded: Vec::new(),
        layers: Vec::new(),
    });
}

/// One that blends squares onto a target of this format.
fn pipeline(
    device: &wgpu::Device,
    shader: wgpu::ShaderModuleDescriptor,
    buffers: &[Option<wgpu::VertexBufferLayout>],
    format: wgpu::TextureFormat,
) -> wgpu::RenderPipeline {
    let label = shader.label;
    let module = device.create_shader_module(shader);
    let target = wgpu::ColorTargetState {
        format,
        blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        write_mask: wgpu::ColorWrites::ALL,
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label,
        layout: None,
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: Some("vertex"),
            buffers,
            compilation_options: Default::default(),
        },
        fragment: Some(wgpu::FragmentState {
            module: &module,
            entry_point: Some("fragment"),
            targets: &[Some(target)],
            compilation_options: Default::default(),
        }),
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

impl Renderer {
    /// The layer from the last frame, or else a new one.
    fn layer(
        &mut self,
        contents: LayerContents,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Arc<Layer> {
        if let Some(layer) = self.layers.iter().find(|layer| layer.contents == contents) {
            return layer.clone();
        }
        let [width, height] = [contents.area.width(), contents.area.height()].map(|side| side as u32);
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: self.layer_format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let view = texture.create_view(&wgpu::TextureViewDescriptor::default());
        self.draw_dots(&contents, &view, device, encoder);
        let texture = bound(device, &self.layer_pipeline, wgpu::BindingResource::TextureView(&view));
        let layer = Arc::new(Layer { contents, texture });
        self.layers.push(layer.clone());
        layer
    }

    fn draw_dots(
        &mut self,
        LayerContents { dots, uniforms, .. }: &LayerContents,
        target: &wgpu::TextureView,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
    ) {
        let upload = |contents: &[u8], usage| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
        };
        if self.uploaded.iter().all(|(own, _)| own != dots) {
            let buffer_of = |dots: &[Dot]| upload(bytemuck::cast_slice(dots), wgpu::BufferUsages::VERTEX);
            self.uploaded.push((dots.clone(), dots.dots.chunks(DOTS_PER_BUFFER).map(buffer_of).collect()));
        }
        let uniforms = upload(bytemuck::cast_slice(uniforms), wgpu::BufferUsages::UNIFORM);
        let cleared = wgpu::RenderPassColorAttachment {
            view: target,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT), store: wgpu::StoreOp::Store },
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(cleared)],
            ..Default::default()
        });
        pass.set_pipeline(&self.dots_pipeline);
        pass.set_bind_group(0, &bound(device, &self.dots_pipeline, uniforms.as_entire_binding()), &[]);
        for buffer in self.uploaded.iter().filter(|(own, _)| own == dots).flat_map(|(_, buffers)| buffers) {
            pass.set_vertex_buffer(0, buffer.slice(..));
            pass.draw(0..4, 0..(buffer.size() as usize / size_of::<Dot>()) as u32);
        }
    }
}

/// A pipeline's one resource.
fn bound(device: &wgpu::Device, pipeline: &wgpu::RenderPipeline, resource: wgpu::BindingResource) -> wgpu::BindGroup {
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource }],
    })
}

/// `fade` multiplies every dot's opacity.
pub fn shape(cloud: Cloud, fade: f32) -> egui::Shape {
    Callback::new_paint_callback(cloud.transform.rect.into(), Draw { cloud, fade, layer: OnceLock::new() }).into()
}

struct Draw {
    cloud: Cloud,
    fade: f32,
    layer: OnceLock<Arc<Layer>>,
}

impl Draw {
    /// There are none if the plot is off the screen.
    fn contents(&self, screen: &ScreenDescriptor, is_linear_target: bool) -> Option<LayerContents> {
        let whole = egui::Rect::from_min_size(egui::Pos2::ZERO, screen.size_in_pixels.map(|side| side as f32).into());
        let wanted = egui::Rect::from(self.cloud.transform.rect).expand(MARGIN) * screen.pixels_per_point;
        let area = egui::Rect::from_min_max(wanted.min.floor(), wanted.max.ceil()).intersect(whole);
        let (scale, offset) = self.cloud.scale_and_offset();
        let style = self.cloud.style;
        let in_pixels = |points: [f32; 2]| egui::Vec2::from(points) * screen.pixels_per_point;
        let uniforms = [
            in_pixels(scale).into(),
            (in_pixels(offset) - area.min.to_vec2()).into(),
            area.size().into(),
            in_pixels([style.radius, style.marked_radius]).into(),
            [style.opacity, f32::from(u8::from(is_linear_target))],
            [self.fade, 0.0],
        ];
        area.is_positive().then(|| LayerContents { dots: self.cloud.dots.clone(), uniforms, area })
    }
}

impl CallbackTrait for Draw {
    fn prepare(
        &self,
        device: &wgpu::Device,
        _: &wgpu::Queue,
        screen: &ScreenDescriptor,
        encoder: &mut wgpu::CommandEncoder,
        resources: &mut CallbackResources,
    ) -> Vec<wgpu::CommandBuffer> {
        if let Some(renderer) = resources.get_mut::<Renderer>()
            && let Some(contents) = self.contents(screen, renderer.layer_format.is_srgb())
        {
            self.layer.get_or_init(|| renderer.layer(contents, device, encoder));
        }
        Vec::new()
    }

    /// By now every cloud of this frame holds its layer.
    fn finish_prepare(
        &self,
        _: &wgpu::Device,
        _: &wgpu::Queue,
        _: &mut wgpu::CommandEncoder,
        resources: &mut CallbackResources,
    ) -> Vec<wgpu::CommandBuffer> {
        if let Some(renderer) = resources.get_mut::<Renderer>() {
            renderer.layers.retain(|layer| Arc::strong_count(layer) > 1);
            renderer.uploaded.retain(|(dots, _)| Arc::strong_count(&dots.0) > 1);
        }
        Vec::new()
    }

    fn paint(&self, _: PaintCallbackInfo, pass: &mut wgpu::RenderPass<'static>, resources: &CallbackResources) {
        let Some((renderer, layer)) = resources.get::<Renderer>().zip(self.layer.get()) else { return };
        let area = layer.contents.area;
        pass.set_viewport(area.left(), area.top(), area.width(), area.height(), 0.0, 1.0);
        pass.set_pipeline(&renderer.layer_pipeline);
        pass.set_bind_group(0, &layer.texture, &[]);
        pass.draw(0..4, 0..1);
    }
}
