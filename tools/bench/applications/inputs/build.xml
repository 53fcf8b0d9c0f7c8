<project default="all">
  <target name="all">
    <mkdir dir="out"/>
    <javac srcdir="sources" includes="Lambdas.java,Records.java" destdir="out" includeantruntime="false"/>
    <java classname="Records" classpath="out" output="records.txt" failonerror="true"/>
    <xslt in="catalog.xml" style="catalog.xsl" out="catalog.html"/>
    <exec executable="wc" input="catalog.html"/>
    <checksum totalproperty="sum" todir="sums"><fileset dir="out"/></checksum>
    <echo message="${sum}"/>
  </target>
</project>
