package dev.per4j.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.common.config.ND4JClassLoading;

/** What depends on how the JVM was started. */
class OwnProcessTest {
  private static final String CLASS_PATH = System.getProperty("java.class.path");

  /** Sees nothing of per4j or DL4J, and runs a plug-in that brings both. */
  public static final class Host {
    public static void main(String[] args) throws Exception {
      List<URL> jars = new ArrayList<>();
      for (String jar : args[0].split(File.pathSeparator, -1)) {
        jars.add(Path.of(jar).toUri().toURL());
      }
      var loader =
          new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
      var main = loader.loadClass(args[1]).getMethod("main", String[].class);
      main.invoke(null, (Object) new String[] {args[2], args[3]});
    }

    private Host() {}
  }

  /** Trains, saves and loads a network of the given width. */
  public static final class Program {
    public static void main(String[] args) throws Exception {
      int width = Integer.parseInt(args[0]);
      var network = Networks.dense(2, List.of(width, width), 2, 1e-3, 1);
      Dqn agent = Dqn.builder(network, Task.of(2, 2)).build();
      agent.learn(Fixtures.randomBatch(2, 2, 4));
      agent.save(Path.of(args[1]));
      System.out.println("loaded " + Policy.load(Path.of(args[1])).task().actions());
    }

    private Program() {}
  }

  /** Uses DL4J first, with the manual's line for plug-ins. */
  public static final class Dl4jFirst {
    public static void main(String[] args) throws Exception {
      ND4JClassLoading.setNd4jClassloaderFromClass(ND4JClassLoading.class);
      Fixtures.stack(Fixtures.adam(), Fixtures.linear(2, 2).build());
      Program.main(args);
    }

    private Dl4jFirst() {}
  }

  /** Learns from a batch that only its last allocation shows to be too large. */
  public static final class ManyRows {
    public static void main(String[] args) {
      var network = Networks.dense(2, List.of(4096), 2, 1e-3, 1);
      Dqn.builder(network, Task.of(2, 2)).build().learn(Fixtures.randomBatch(2, 2, 3_500));
    }

    private ManyRows() {}
  }

  private static String java(String... arguments) throws Exception {
    var command = new ArrayList<>(List.of(arguments));
    command.add(0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    return new String(process.getInputStream().readAllBytes(), UTF_8);
  }

  @ParameterizedTest
  @ValueSource(classes = {Program.class, Dl4jFirst.class})
  void worksInAPlugIn(Class<?> plugIn, @TempDir Path dir) throws Exception {
    String file = dir.resolve("model.zip").toString();
    String host = "target/test-classes";
    assertThat(java("-cp", host, Host.class.getName(), CLASS_PATH, plugIn.getName(), "4", file))
        .contains("loaded 2");
  }

  @Test
  void networkTooLargeForTheHeapIsRefusedWithTheRemedy() throws Exception {
    assertThat(java("-Xmx1g", "-cp", CLASS_PATH, Program.class.getName(), "16000"))
        .contains("training a network of 256096002 parameters needs", "start Java with -Xmx");
  }

  @Test
  void batchThatRunsOutOfMemoryNamesTheRemedy() throws Exception {
    assertThat(java("-Xmx160m", "-cp", CLASS_PATH, ManyRows.class.getName()))
        .contains("a batch of 3500 does not fit in memory", "-Xmx");
  }

  @Test
  void missingModuleOfTheJdkIsNamed() throws Exception {
    assertThat(java("--limit-modules", "java.se", "-cp", CLASS_PATH, Program.class.getName(), "4"))
        .contains("--add-modules jdk.unsupported,java.se");
  }
}
