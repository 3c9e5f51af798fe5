package dev.per4j.examples.output;

import dev.per4j.io.AtomicFile;
import java.awt.Color;
import java.awt.Font;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import javax.imageio.ImageIO;
import javax.imageio.stream.MemoryCacheImageOutputStream;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.XYSeries;
import org.knowm.xchart.internal.chartpart.Chart;
import org.knowm.xchart.style.AxesChartStyler;
import org.knowm.xchart.style.Styler.LegendPosition;
import org.knowm.xchart.style.markers.SeriesMarkers;

/** One look for every chart, and a way to save them that cannot fail a run. */
public final class Charts {
  // Okabe and Ito's colours, which colour-blind readers can tell apart.
  private static final int[] COLORS = {0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9};

  private static final int LEGEND_LINE = 20;

  private Charts() {}

  /** Loads fonts and drawing code in the background, so that the first real chart is quick. */
  public static CompletableFuture<Boolean> warmUp() {
    // A failure shows when a real chart is drawn.
    return CompletableFuture.runAsync(
            () -> {
              XYChart chart = xy("title", "x", "y", 200, 200);
              line(chart, "line", new double[] {0, 1}, new double[] {0, 1}, color(0));
              draw(List.of(chart), 1, Map.of());
              ImageIO.getWriterFormatNames();
            })
        .handle((done, failure) -> failure == null);
  }

  /** Returns the colour of the n-th series. */
  public static Color color(int n) {
    return new Color(COLORS[n % COLORS.length]);
  }

  /** Returns a see-through form of a colour. */
  public static Color faint(Color color) {
    return new Color(color.getRed(), color.getGreen(), color.getBlue(), 56);
  }

  /** Returns an empty chart. */
  public static XYChart xy(String title, String xTitle, String yTitle, int width, int height) {
    var chart = new XYChart(width, height);
    chart.setTitle(title);
    chart.setXAxisTitle(xTitle);
    chart.setYAxisTitle(yTitle);
    style(chart.getStyler());
    return chart;
  }

  /** Gives a chart of any kind the common look. */
  public static void style(AxesChartStyler styler) {
    var text = new Font(Font.SANS_SERIF, Font.PLAIN, 12);
    styler.setLocale(Locale.ROOT);
    styler.setAxisTitleFont(text).setAxisTickLabelsFont(text).setAxisTicksLineVisible(false);
    styler.setPlotGridLinesColor(new Color(0xE0E0E0));
    styler.setChartTitleFont(text.deriveFont(Font.BOLD, 14)).setLegendFont(text);
    styler.setChartBackgroundColor(Color.WHITE).setLegendBorderColor(Color.LIGHT_GRAY);
    styler.setLegendPosition(LegendPosition.InsideNW);
  }

  /** Adds a line, or a dot if it has only one point. */
  public static XYSeries line(XYChart chart, String name, double[] x, double[] y, Color color) {
    XYSeries series = chart.addSeries(name, x, y);
    boolean dot = series.getXMin() == series.getXMax() && series.getYMin() == series.getYMax();
    series.setMarker(dot ? SeriesMarkers.CIRCLE : SeriesMarkers.NONE).setMarkerColor(color);
    series.setLineColor(color).setLineWidth(2);
    return series;
  }

  /**
   * Draws charts of one size in a grid and saves them as a PNG file. If that fails, as it does on a
   * system without fonts, it says so on {@code warnings} and returns false.
   */
  public static boolean save(
      Path file, int columns, PrintWriter warnings, Supplier<List<? extends Chart<?, ?>>> charts) {
    return save(file, columns, Map.of(), warnings, charts);
  }

  /** Saves charts under one legend, which stands above them so that it covers nothing. */
  public static boolean save(
      Path file,
      int columns,
      Map<String, Color> legend,
      PrintWriter warnings,
      Supplier<List<? extends Chart<?, ?>>> charts) {
    try {
      BufferedImage image = draw(charts.get(), columns, legend);
      AtomicFile.write(
          file,
          out -> {
            try (var stream = new MemoryCacheImageOutputStream(out)) {
              ImageIO.write(image, "png", stream);
            }
          });
      return true;
    } catch (IOException e) {
      warnings.println("Could not draw a picture: " + WorkFailure.describe(e));
      return false;
    } catch (RuntimeException | LinkageError | InternalError e) {
      warnings.println("Could not draw " + file + " (are fonts installed?): " + e);
      return false;
    }
  }

  private static BufferedImage draw(
      List<? extends Chart<?, ?>> charts, int columns, Map<String, Color> legend) {
    int width = charts.get(0).getWidth();
    int height = charts.get(0).getHeight();
    int rows = (charts.size() + columns - 1) / columns;
    int top = legend.isEmpty() ? 0 : legend.size() * LEGEND_LINE + LEGEND_LINE / 2;
    var image =
        new BufferedImage(
            Math.min(columns, charts.size()) * width,
            top + rows * height,
            BufferedImage.TYPE_3BYTE_BGR);
    Graphics2D page = image.createGraphics();
    page.fillRect(0, 0, image.getWidth(), image.getHeight());
    for (int i = 0; i < charts.size(); i++) {
      var cell =
          (Graphics2D) page.create(i % columns * width, top + i / columns * height, width, height);
      charts.get(i).paint(cell, width, height);
    }
    drawLegend(page, legend);
    return image;
  }

  private static void drawLegend(Graphics2D page, Map<String, Color> legend) {
    page.setFont(new Font(Font.SANS_SERIF, Font.PLAIN, 14));
    page.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
    int baseline = 0;
    for (var entry : legend.entrySet()) {
      baseline += LEGEND_LINE;
      page.setColor(entry.getValue());
      page.fillRect(16, baseline - 7, 28, 4);
      page.setColor(Color.BLACK);
      page.drawString(entry.getKey(), 52, baseline);
    }
  }
}
