"""Real work for Debian's Java applications. Each job runs in a copy of applications/inputs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Job:
    name: str
    jars: str  # in /usr/share/java, or by their paths
    words: str  # as java takes them; a class of applications/drivers may be the main one
    varies: str = ""  # a pattern for what differs from one run to the next, such as a time
    repeats: bool = False  # every count is the same in each run
    is_quick: bool = False


GROOVY = "/usr/share/groovy/lib/*"
JETTY = "servlet-api " + " ".join(f"jetty9-{part}" for part in "server servlet security http io util util-ajax".split())
BATIK = "batik-all xmlgraphics-commons xml-apis-ext"
MAVEN = "/usr/share/maven"
SOURCES = "sources/Lambdas.java sources/Records.java sources/Streams.java sources/Switches.java sources/Text.java"

JOBS = [
    Job("Ant", "ant-launcher", "-Dant.home=/usr/share/ant org.apache.tools.ant.launch.Launcher", r"Total time.*"),
    Job("ANTLR", "antlr4 antlr4-runtime antlr3-runtime stringtemplate4 treelayout",
        "org.antlr.v4.Tool -visitor Sums.g4", repeats=True),
    Job("Batik", BATIK, "org.apache.batik.apps.rasterizer.Main -scriptSecurityOff badge.svg"),
    Job("BeanShell", "bsh", "bsh.Interpreter sieve.bsh", repeats=True),
    Job("Checkstyle", "checkstyle antlr4-runtime commons-lang3 commons-collections3 commons-logging picocli Saxon-HE "
        "reflections", "com.puppycrawl.tools.checkstyle.Main -c /google_checks.xml sources/Containers.java "
        "sources/Fields.java", repeats=True),
    Job("Clojure", "clojure", "clojure.main primes.clj"),
    Job("Derby", "derby", "-Dderby.system.home=scratch Sql jdbc:derby:sales;create=true"),
    Job("ecj", "eclipse-jdt-core",
        f"org.eclipse.jdt.internal.compiler.batch.Main -17 -proc:none -nowarn -d out {SOURCES}"),
    Job("FOP", f"fop commons-io commons-logging fontbox2 {BATIK}",
        "-Duser.home=scratch org.apache.fop.cli.Main -xml catalog.xml -xsl pages.xsl -png pages.png"),
    Job("FreeMarker and jsoup", "freemarker jsoup", "Pages"),
    Job("Groovy", GROOVY, "groovy.ui.GroovyMain orders.groovy"),
    Job("H2", "h2", "Sql jdbc:h2:./scratch/sales"),
    Job("HSQLDB", "hsqldb", "Sql jdbc:hsqldb:file:scratch/sales"),
    Job("javac", "", f"-m jdk.compiler/com.sun.tools.javac.Main -nowarn -d out {SOURCES}", repeats=True),
    Job("JavaCC", "javacc", "javacc Sums.jj", repeats=True),
    Job("javadoc", "", "-m jdk.javadoc/jdk.javadoc.internal.tool.Main -quiet -notimestamp -private -Xdoclint:none "
        f"-d out {SOURCES}"),
    Job("jdeps", "", "-m jdk.jdeps/com.sun.tools.jdeps.Main -v --ignore-missing-deps /usr/share/java/jsoup.jar"),
    Job("Jetty", JETTY, "Serve", is_quick=True),
    Job("JFlex", "jflex", "jflex.Main -q Words.flex", repeats=True),
    Job("JGit", "org.eclipse.jgit javaewah slf4j-nop", "-Duser.home=scratch History"),
    Job("JNA", "jna", "Foreign", is_quick=True),
    Job("jshell", "", "-Duser.home=scratch -m jdk.jshell/jdk.internal.jshell.tool.JShellToolProvider "
        "--execution local session.jsh"),
    Job("Jython", "jython", "-Dpython.home=/usr/share/jython -Dpython.cachedir.skip=true org.python.util.jython "
        "-B queens.jy"),
    Job("Log4j", "log4j-api log4j-core", "Logs"),
    Job("Lucene", "lucene-core-8.7.0", "Index", is_quick=True),
    Job("Maven", f"{MAVEN}/boot/plexus-classworlds-2.x.jar",
        f"-Dclassworlds.conf={MAVEN}/bin/m2.conf -Dmaven.home={MAVEN} -Dmaven.multiModuleProjectDirectory=. "
        "-Duser.home=scratch org.codehaus.plexus.classworlds.launcher.Launcher -o -B validate",
        r"(Total time|Finished at).*", is_quick=True),
    Job("PDFBox", "pdfbox2 commons-logging", "Letters"),
    Job("PlantUML", "/usr/share/plantuml/plantuml.jar", "net.sourceforge.plantuml.Run -nometadata order.puml"),
    Job("ProGuard", "proguard", "proguard.ProGuard -injars /usr/share/java/jzlib.jar -outjars scratch/out.jar -dump "
        "-dontwarn -dontnote -dontoptimize -ignorewarnings -keep class com.jcraft.jzlib.Deflater {*;}", repeats=True),
    Job("Rhino", "js", "org.mozilla.javascript.tools.shell.Main -opt 9 words.js", repeats=True),
    Job("Saxon", "Saxon-HE", "net.sf.saxon.Transform -s:catalog.xml -xsl:catalog.xsl", repeats=True),
    Job("scalac", "/usr/share/scala-2.11/lib/*", "scala.tools.nsc.Main -usejavacp Shapes.scala"),
    Job("SQLite", "sqlite-jdbc", "Sql jdbc:sqlite:scratch/sales"),
    Job("Xalan", "xalan2", "org.apache.xalan.xslt.Process -in catalog.xml -xsl catalog.xsl", repeats=True),
    Job("XSLT of the JDK", "", "Transform", repeats=True, is_quick=True),
]

# Each has a main method that can be called again and again.
REPEATED_JOBS = [
    Job("FreeMarker and jsoup", "freemarker jsoup", "Pages"),
    Job("H2", "h2", "Sql jdbc:h2:mem:"),
    Job("javac", "", f"Compile -proc:none -nowarn -d scratch {SOURCES}"),
    Job("Rhino, compiling", "js", "Evaluate 9 ledger.js"),
    Job("Rhino, interpreting", "js", "Evaluate -1 ledger.js"),
    Job("Saxon", "Saxon-HE", "net.sf.saxon.Transform -s:catalog.xml -xsl:catalog.xsl"),
    Job("Scala collections", "/usr/share/scala-2.11/lib/scala-library.jar", "Orders"),
]
