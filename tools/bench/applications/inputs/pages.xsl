<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns="http://www.w3.org/1999/XSL/Format">
  <xsl:template match="/catalog">
    <root>
      <layout-master-set>
        <simple-page-master master-name="page" page-height="12cm" page-width="12cm"><region-body/></simple-page-master>
      </layout-master-set>
      <page-sequence master-reference="page">
        <flow flow-name="xsl-region-body">
          <xsl:for-each select="item[position() &lt; 400]">
            <block text-align="justify" border="thin solid"><xsl:value-of select="concat(@city, ' ', ., ' ', .)"/></block>
          </xsl:for-each>
        </flow>
      </page-sequence>
    </root>
  </xsl:template>
</xsl:stylesheet>
