package dev.per4j.examples.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.per4j.agent.Networks;
import dev.per4j.agent.training.RunFolder;
import dev.per4j.agent.training.RunFolder.Table;
import dev.per4j.agent.training.Settings;
import dev.per4j.agent.training.Trainer;
import dev.per4j.examples.output.Charts;
import dev.per4j.gym.CartPole;
import dev.per4j.gym.MountainCar;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunPlotTest {
  @TempDir Path dir;

  private static Curve curve(double lastStep, double value) {
    return new Curve(new double[] {0, lastStep}, new double[] {value, value});
  }

  @Test
  void emptyCellsAndAnUnfinishedLineAreSkipped() throws IOException {
    Path table = Files.writeString(dir.resolve("metrics.csv"), "step,loss\r\n1,\r\n2,4\n4,8\n5");
    Curve curve = Curve.read(new RunFolder(dir), Table.METRICS, "loss");
    assertThat(curve.steps()).containsExactly(2, 4);
    assertThat(curve.at(3)).isEqualTo(6);
    assertThat(curve.smoothed(2).values()).containsExactly(4, 6);
    Files.writeString(table, "step,loss\n1,x\n");
    assertThatIOException()
        .isThrownBy(() -> Curve.read(new RunFolder(dir), Table.METRICS, "loss"))
        .withMessageEndingWith("2");
  }

  @Test
  void spreadEndsWhereHalfOfTheRunsHave() {
    var spread = Curve.spread(List.of(curve(10, 1), curve(20, 2), curve(90, 6)));
    assertThat(spread.median().lastStep()).isEqualTo(20);
    assertThat(spread.median().at(5)).isEqualTo(2);
    assertThat(spread.median().at(15)).isEqualTo(4);
    assertThat(spread.low().at(5)).isEqualTo(1);
    assertThat(spread.high().at(5)).isEqualTo(6);
  }

  @Test
  void runsThatDifferOnlyInTheSeedFormAGroup() throws IOException {
    List<RunFolder> runs = List.of(run("rank", 1), run("uniform", 1), run("rank", 2));
    assertThat(RunGroups.byLabel(runs))
        .isEqualTo(
            Map.of(
                "replay rank", List.of(runs.get(0), runs.get(2)),
                "replay uniform", List.of(runs.get(1))));
  }

  @Test
  void programsRunsOnOtherTasksOrNetworksAreOtherGroups() throws IOException {
    List<RunFolder> runs = new ArrayList<>();
    for (Trainer.Builder builder :
        List.of(
            Trainer.builder(CartPole::new),
            Trainer.builder(MountainCar::new),
            Trainer.builder(CartPole::new).network(Networks.dense(4, List.of(2), 2, 0.1, 1)),
            Trainer.builder(CartPole::new).network(Networks.dense(4, List.of(3), 2, 0.1, 1)),
            Trainer.builder(CartPole::new).network(Networks.dense(4, List.of(3), 2, 0.1, 2)))) {
      runs.add(trained(builder, "" + runs.size()));
    }
    assertThat(RunGroups.byLabel(runs).values()).map(List::size).containsExactly(1, 1, 1, 2);

    for (RunFolder run : runs) { // As a program's run of format 1.
      Files.delete(run.path().resolve("run.json"));
    }
    assertThat(RunGroups.byLabel(runs).values()).map(List::size).containsExactly(1, 1, 1, 2);
  }

  @Test
  void runOfFormatOneJoinsTheGroupOfALaterSeed() throws IOException {
    List<RunFolder> runs =
        List.of(
            trained(Trainer.builder(CartPole::new), "old"),
            trained(Trainer.builder(CartPole::new), "new"));
    Files.writeString(
        dir.resolve("old/run.json"), "{\"formatVersion\": 1, \"env\": \"CartPole-v1\"}");
    assertThat(RunGroups.byLabel(runs)).containsOnlyKeys("CartPole-v1");
  }

  private RunFolder trained(Trainer.Builder builder, String name) throws IOException {
    Path folder = dir.resolve(name);
    try (Trainer trainer =
        builder.settings(Settings.builder().steps(1).build()).folder(folder).build()) {
      trainer.run();
    }
    return new RunFolder(folder);
  }

  private RunFolder run(String replay, int seed) throws IOException {
    Path folder = dir.resolve(replay + seed);
    var run = new RunFolder(folder);
    run.plan(Map.of(), Settings.builder().seed(seed).set("replay", replay).alpha(1).build());
    return run;
  }

  @Test
  void runWithoutAnEpisodeStillGetsItsPicture() {
    var warnings = new StringWriter();
    RunPlot.drawLearningCurve(new RunFolder(dir), "empty", new PrintWriter(warnings));
    assertThat(warnings.toString()).isEmpty();
    assertThat(dir.resolve("learning-curve.png")).isNotEmptyFile();
  }

  @Test
  void pictureThatCannotBeDrawnIsOnlyAWarning() throws IOException {
    Files.createDirectory(dir.resolve("learning-curve.png"));
    var warnings = new StringWriter();
    RunPlot.drawLearningCurve(new RunFolder(dir), "blocked", new PrintWriter(warnings));
    assertThat(warnings.toString()).startsWith("Could not draw").doesNotContain("fonts");
  }

  @Test
  void labelsHoldTheSettingsThatSeparateTheGroupsAndNoOthers() throws IOException {
    List<RunFolder> runs = new ArrayList<>();
    for (String row : List.of("A 1 1 0.5", "A 1 1 0.7", "B 2 2 0.5")) {
      String[] cells = row.split(" ", -1);
      var run = new RunFolder(dir.resolve(row));
      var settings = Settings.builder().set("batchSize", cells[1]).set("seed", cells[2]);
      run.plan(Map.of("env", cells[0]), settings.set("tau", cells[3]).build());
      runs.add(run);
    }
    assertThat(RunGroups.byLabel(runs).keySet())
        .containsExactly("env A, tau 0.5", "env A, tau 0.7", "env B, tau 0.5");
  }

  @Test
  void singlePointShowsInItsPanelAndTheLegendAbove() throws IOException {
    Files.writeString(dir.resolve("evaluations.csv"), "step,return\n1000,123.4\n");
    RunPlot.drawLearningCurve(new RunFolder(dir), "one", new PrintWriter(new StringWriter()));
    BufferedImage image = ImageIO.read(dir.resolve("learning-curve.png").toFile());
    int half = image.getWidth() / 2;
    int rest = image.getHeight() - 30;
    int color = Charts.color(0).getRGB();
    assertThat(image.getRGB(0, 0, half, 30, null, 0, half)).contains(color);
    assertThat(IntStream.of(image.getRGB(0, 30, half, rest, null, 0, half)).distinct())
        .doesNotContain(color);
    assertThat(IntStream.of(image.getRGB(half, 30, half, rest, null, 0, half)).distinct())
        .contains(color);
  }
}
