<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:key name="byCity" match="item" use="@city"/>
  <xsl:template match="/catalog">
    <html>
      <xsl:for-each select="item[generate-id() = generate-id(key('byCity', @city)[1])]">
        <h1><xsl:value-of select="concat(@city, ': ', format-number(sum(key('byCity', @city)/@price), '#,###'))"/></h1>
        <xsl:for-each select="key('byCity', @city)">
          <xsl:sort select="@price" data-type="number"/>
          <p><xsl:value-of select="translate(., 'abc', 'ABC')"/></p>
        </xsl:for-each>
      </xsl:for-each>
    </html>
  </xsl:template>
</xsl:stylesheet>
