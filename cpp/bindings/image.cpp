#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <cmath>
#include <optional>
#include <vector>

#include "bindings/pixels.h"
#include "bindings/quads.h"
#include "image/changes.h"
#include "image/png.h"
#include "image/resample.h"
#include "require.h"
#include "simd/dispatch.h"
#include "text/rules.h"
#include "text/survey.h"
#include "text/typeface.h"

namespace py = pybind11;

namespace fleetocr {
namespace {

// No flags: with noconvert(), an array of this element type and any strides, never a copy.
using FloatArray = py::array_t<float, 0>;

int side(const py::array& array, int axis) {
  require(array.shape(axis) <= kMaxSide, "an image's side is too long");
  return static_cast<int>(array.shape(axis));
}

bool is_picture(const py::array& array) {
  return array.ndim() == 3 && (array.shape(2) == 1 || array.shape(2) == 3);
}

NetworkInput network_input(py::array& out, const std::vector<float>& scale, const std::vector<float>& offset,
                           bool bgr) {
  require(is_picture(out), "out must be height x width x 1 or 3");
  NetworkInput input{static_cast<std::byte*>(out.mutable_data()),
                     side(out, 0),
                     side(out, 1),
                     side(out, 2),
                     out.strides(0),
                     out.strides(1),
                     out.strides(2),
                     {},
                     {},
                     bgr};
  require(std::ssize(scale) >= input.channels && std::ssize(offset) >= input.channels,
          "scale and offset need a value for each channel");
  std::copy_n(scale.begin(), input.channels, input.scale);
  std::copy_n(offset.begin(), input.channels, input.offset);
  return input;
}

void unfilter_rows(const py::buffer& filtered, ByteArray& out, int first, int count) {
  const py::buffer_info bytes = filtered.request();
  require(out.ndim() == 3 && bytes.ndim == 1 && bytes.strides[0] == 1, "expected bytes and a picture");
  const int channels = side(out, 2);
  const ptrdiff_t width = side(out, 1), row_bytes = 1 + width * channels, stride = channels == 1 ? 1 : 4;
  require((channels == 1 || channels == 3 || channels == 4) && out.strides(1) == stride &&
              out.strides(0) == width * stride && out.strides(2) == 1,
          "the picture must be laid out as in Pillow");
  require(first >= 0 && count >= 0 && count <= side(out, 0) - first && count * row_bytes <= bytes.size,
          "there are not so many rows");
  const uint8_t* from = static_cast<const uint8_t*>(bytes.ptr);
  uint8_t* to = out.mutable_data() + first * width * stride;
  const py::gil_scoped_release unlocked;
  const std::vector<uint8_t> black(first == 0 && count > 0 ? width * stride : 0);
  for (int y = first; y < first + count; ++y, from += row_bytes, to += width * stride) {
    require(*from < kPngFilters, "a row has an unknown filter");
    FLEETOCR_DISPATCH(unfilter_row)(from, y ? to - width * stride : black.data(), channels, width, to);
  }
}

py::tuple survey(const ByteArray& pixels, int threads, bool blurred) {
  const PixelView view = pixel_view(pixels);
  const auto [contrast, glyphs] = [&] {
    const py::gil_scoped_release unlocked;
    return survey_ink(view, blurred, threads);
  }();
  const std::vector<size_t> shape{glyphs.size(), sizeof(Glyph) / sizeof(float)};
  return py::make_tuple(ByteArray({contrast.rows, contrast.columns}, contrast.levels.data()),
                        FloatArray(shape, reinterpret_cast<const float*>(glyphs.data())));
}

FloatArray find_rules(const ByteArray& pixels, int spacing, int contrast, int across, int down, float slope,
                      bool solid) {
  const PixelView view = pixel_view(pixels);
  require(spacing >= 1 && spacing <= 1024, "spacing must be from 1 to 1024");
  require(contrast >= 1 && contrast <= 255, "contrast must be from 1 to 255");
  require(std::abs(slope) <= 1, "slope must be from -1 to 1");
  std::vector<Rule> rules;
  {
    const py::gil_scoped_release unlocked;
    rules = trace_rules(view, {spacing, contrast, across, down, slope, solid});
  }
  return FloatArray(std::vector<size_t>{rules.size(), 4}, reinterpret_cast<const float*>(rules.data()));
}

FloatArray measure_type(const ByteArray& pixels, const Numbers& quads) {
  const PixelView view = pixel_view(pixels);
  std::vector<Typeface> faces(corners_of(quads).size());
  const float* const corners = quads.data();
  {
    const py::gil_scoped_release unlocked;
    for (size_t at = 0; at < faces.size(); ++at) faces[at] = measure_typeface(view, corners + 8 * at);
  }
  return FloatArray(std::vector<size_t>{faces.size(), 2}, reinterpret_cast<const float*>(faces.data()));
}

using DenseBytes = py::array_t<uint8_t, py::array::c_style>;
using CellMask = py::array_t<bool, py::array::c_style>;

// `other` is a picture that must have the frame's shape.
FramePixels frame_like(const DenseBytes& frame, const py::array& other) {
  const PixelView view = pixel_view(py::reinterpret_borrow<ByteArray>(frame));
  require(other.ndim() == 3 && std::equal(frame.shape(), frame.shape() + 3, other.shape()),
          "the pictures must have one shape");
  return {const_cast<uint8_t*>(view.data), view.height, view.width, view.channels};
}

std::vector<py::ssize_t> cells_of(const FramePixels& frame) {
  return {(frame.height - 1) / kChangeCellHeight + 1, (frame.width - 1) / kChangeCellWidth + 1};
}

Shift checked_shift(int x, int y) {
  require(-kMaxSide <= std::min(x, y) && std::max(x, y) <= kMaxSide, "the shift is too long");
  return {x, y};
}

void bind_changes(py::module_& module) {
  using namespace py::literals;
  module.attr("CHANGE_CELL") = py::make_tuple(kChangeCellWidth, kChangeCellHeight);
  module.def(
      "refresh_frame",
      [](const ByteArray& pixels, DenseBytes& frame) {
        const PixelView from = pixel_view(pixels);
        const FramePixels to = frame_like(frame, pixels);
        require(frame.writeable(), "the frame is read-only");
        const py::gil_scoped_release released;
        return refresh_frame(from, to);
      },
      "pixels"_a.noconvert(), "frame"_a.noconvert());
  module.def(
      "measure_cells",
      [](const DenseBytes& pixels, const std::optional<DenseBytes>& reference, int x, int y) {
        const FramePixels frame = frame_like(pixels, reference.value_or(pixels));
        const Shift shift = checked_shift(x, y);
        DenseBytes cells(cells_of(frame));
        const uint8_t* const before = reference ? reference->data() : nullptr;
        uint8_t* const out = cells.mutable_data();
        {
          const py::gil_scoped_release released;
          measure_cells(frame, before, shift, out);
        }
        return cells;
      },
      "frame"_a.noconvert(), "reference"_a.noconvert() = py::none(), "x"_a = 0, "y"_a = 0);
  module.def(
      "copy_cells",
      [](const DenseBytes& source, DenseBytes& frame, const CellMask& chosen, int x, int y) {
        const FramePixels to = frame_like(frame, source);
        const Shift shift = checked_shift(x, y);
        require(frame.writeable(), "the frame is read-only");
        require(std::vector(chosen.shape(), chosen.shape() + chosen.ndim()) == cells_of(to),
                "there must be a choice for each cell");
        const py::gil_scoped_release released;
        copy_cells(source.data(), shift, chosen.data(), to);
      },
      "source"_a.noconvert(), "frame"_a.noconvert(), "chosen"_a.noconvert(), "x"_a = 0, "y"_a = 0);
}

}  // namespace

PixelView pixel_view(const ByteArray& pixels) {
  require(is_picture(pixels) && pixels.size() > 0, "pixels must be height x width x 1 or 3, and not empty");
  return {pixels.data(),     side(pixels, 0),   side(pixels, 1),  side(pixels, 2),
          pixels.strides(0), pixels.strides(1), pixels.strides(2)};
}

void bind_image(py::module_& module) {
  using namespace py::literals;
  bind_changes(module);
  module.attr("CELL_SIDE") = kCellSide;
  module.def("unfilter_rows", unfilter_rows, "filtered"_a, "out"_a.noconvert(), "first"_a, "count"_a);
  module.def("survey_ink", survey, "pixels"_a.noconvert(), "threads"_a, py::kw_only(), "blurred"_a = false);
  module.def("measure_type", measure_type, "pixels"_a.noconvert(), "quads"_a);
  module.def("find_rules", find_rules, "pixels"_a.noconvert(), py::kw_only(), "spacing"_a, "contrast"_a,
             "across"_a, "down"_a, "slope"_a, "solid"_a = true);
  module.def(
      "resize_normalize",
      [](const ByteArray& pixels, FloatArray& out, const std::vector<float>& scale,
         const std::vector<float>& offset, bool bgr, bool area, int threads) {
        const PixelView from = pixel_view(pixels);
        const NetworkInput to = network_input(out, scale, offset, bgr);
        const py::gil_scoped_release released;
        resize_normalize(from, to, area, threads);
      },
      "pixels"_a.noconvert(), "out"_a.noconvert(), "scale"_a, "offset"_a, py::kw_only(), "bgr"_a = false,
      "area"_a = true, "threads"_a = 1);
  module.def(
      "warp_normalize",
      [](const ByteArray& pixels, const Numbers& quad, FloatArray& out, const std::vector<float>& scale,
         const std::vector<float>& offset, bool bgr) {
        const PixelView from = pixel_view(pixels);
        const NetworkInput to = network_input(out, scale, offset, bgr);
        require(quad.ndim() == 2 && quad.shape(0) == 4 && quad.shape(1) == 2, "a quad must be 4 x 2");
        float corners[4][2];
        std::memcpy(corners, quad.data(), sizeof corners);
        for (const auto& [x, y] : corners)
          require(std::isfinite(x) && std::isfinite(y), "a quad's corners must be finite");
        const py::gil_scoped_release released;
        warp_normalize(from, corners, to);
      },
      "pixels"_a.noconvert(), "quad"_a, "out"_a.noconvert(), "scale"_a, "offset"_a, py::kw_only(),
      "bgr"_a = false);
}

}  // namespace fleetocr
